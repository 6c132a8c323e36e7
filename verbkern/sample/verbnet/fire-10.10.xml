<VNCLASS ID="fire-10.10">
  <MEMBERS><MEMBER name="fire"/><MEMBER name="sack"/><MEMBER name="dismiss"/><MEMBER name="expel"/></MEMBERS>
  <THEMROLES><THEMROLE type="Agent"/><THEMROLE type="Theme"/><THEMROLE type="Attribute"/></THEMROLES>
  <FRAMES>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/></SYNTAX></FRAME>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/><PREP value="for"/><NP value="Attribute"/></SYNTAX></FRAME>
  </FRAMES>
</VNCLASS>
