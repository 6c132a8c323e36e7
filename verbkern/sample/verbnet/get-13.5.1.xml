<VNCLASS ID="get-13.5.1">
  <MEMBERS><MEMBER name="order"/><MEMBER name="get"/><MEMBER name="buy"/><MEMBER name="win"/><MEMBER name="fetch"/></MEMBERS>
  <THEMROLES><THEMROLE type="Agent"/><THEMROLE type="Theme"/><THEMROLE type="Source"/></THEMROLES>
  <FRAMES>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/></SYNTAX></FRAME>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/><PREP value="from"/><NP value="Source"/></SYNTAX></FRAME>
  </FRAMES>
</VNCLASS>
