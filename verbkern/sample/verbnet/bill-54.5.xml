<VNCLASS ID="bill-54.5">
  <MEMBERS><MEMBER name="charge"/><MEMBER name="bill"/><MEMBER name="overcharge"/></MEMBERS>
  <THEMROLES><THEMROLE type="Agent"/><THEMROLE type="Asset"/><THEMROLE type="Theme"/></THEMROLES>
  <FRAMES>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Asset"/></SYNTAX></FRAME>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Asset"/><PREP value="for"/><NP value="Theme"/></SYNTAX></FRAME>
  </FRAMES>
</VNCLASS>
