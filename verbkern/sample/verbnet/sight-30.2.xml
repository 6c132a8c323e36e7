<VNCLASS ID="sight-30.2">
  <MEMBERS><MEMBER name="observe"/><MEMBER name="watch"/><MEMBER name="view"/><MEMBER name="spot"/></MEMBERS>
  <THEMROLES><THEMROLE type="Experiencer"/><THEMROLE type="Stimulus"/><THEMROLE type="Location"/></THEMROLES>
  <FRAMES>
    <FRAME><SYNTAX><NP value="Experiencer"/><VERB/><NP value="Stimulus"/></SYNTAX></FRAME>
    <FRAME><SYNTAX><NP value="Experiencer"/><VERB/><NP value="Stimulus"/><PREP value="from"/><NP value="Location"/></SYNTAX></FRAME>
  </FRAMES>
</VNCLASS>
