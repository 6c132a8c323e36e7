<VNCLASS ID="order-58.3">
  <MEMBERS><MEMBER name="order"/><MEMBER name="command"/><MEMBER name="demand"/><MEMBER name="require"/></MEMBERS>
  <THEMROLES><THEMROLE type="Agent"/><THEMROLE type="Patient"/><THEMROLE type="Result"/></THEMROLES>
  <FRAMES>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Patient"/></SYNTAX></FRAME>
    <FRAME><SYNTAX><NP value="Agent"/><VERB/><NP value="Patient"/><NP value="Result"><SYNRESTRS><SYNRESTR Value="+" type="oc_to_inf"/></SYNRESTRS></NP></SYNTAX></FRAME>
  </FRAMES>
</VNCLASS>
