<frame name="Firing" xmlns="http://framenet.icsi.berkeley.edu">
  <FE name="Employer" coreType="Core"/>
  <FE name="Employee" coreType="Core"/>
  <FE name="Reason" coreType="Core"/>
  <lexUnit name="fire.v" ID="16"/>
  <lexUnit name="sack.v" ID="17"/>
  <lexUnit name="dismiss.v" ID="18"/>
</frame>
