<frameRelations xmlns="http://framenet.icsi.berkeley.edu"/>
