<VNCLASS ID="throw-17.1">
  <MEMBERS><MEMBER name="fire"/><MEMBER name="launch"/><MEMBER name="shoot"/><MEMBER name="hurl"/><MEMBER name="toss"/></MEMBERS>
  <THEMROLES><THEMROLE type="Agent"/><THEMROLE type="Theme"/><THEMROLE type="Destination"/></THEMROLES>
  <FRAMES>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/></SYNTAX></FRAME>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Theme"/><PREP value="at into"/><NP value="Destination"/></SYNTAX></FRAME>
  </FRAMES>
</VNCLASS>
