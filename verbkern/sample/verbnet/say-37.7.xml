<VNCLASS ID="say-37.7">
  <MEMBERS><MEMBER name="observe"/><MEMBER name="say"/><MEMBER name="remark"/><MEMBER name="mention"/></MEMBERS>
  <THEMROLES><THEMROLE type="Agent"/><THEMROLE type="Topic"/></THEMROLES>
  <FRAMES>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Topic"/></SYNTAX></FRAME>
  </FRAMES>
</VNCLASS>
