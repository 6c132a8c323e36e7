<VNCLASS ID="run-51.3.2">
  <MEMBERS><MEMBER name="run"/><MEMBER name="charge"/><MEMBER name="walk"/><MEMBER name="march"/><MEMBER name="stroll"/></MEMBERS>
  <THEMROLES><THEMROLE type="Theme"/><THEMROLE type="Location"/></THEMROLES>
  <FRAMES>
    <FRAME><SYNTAX><NP value="Theme"/><VERB/></SYNTAX></FRAME>
    <FRAME><SYNTAX><NP value="Theme"/><VERB/><PREP value="along across"/><NP value="Location"/></SYNTAX></FRAME>
  </FRAMES>
</VNCLASS>
