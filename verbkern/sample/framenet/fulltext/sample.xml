<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">
<sentence ID="1"><text>The judge ordered the company to repay its customers .</text>
  <annotationSet luName="order.v" frameName="Request">
    <layer name="Target"><label name="Target" start="10" end="16"/></layer>
    <layer name="FE"><label name="Speaker" start="0" end="8"/><label name="Addressee" start="18" end="28"/><label name="Message" start="30" end="51"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="8"/><label name="Obj" start="18" end="28"/><label name="Dep" start="30" end="51"/></layer>
    <layer name="PT"><label name="NP" start="0" end="8"/><label name="NP" start="18" end="28"/><label name="VPto" start="30" end="51"/></layer>
  </annotationSet>
</sentence>
<sentence ID="2"><text>A general ordered his troops to hold the bridge until dawn .</text>
  <annotationSet luName="order.v" frameName="Request">
    <layer name="Target"><label name="Target" start="10" end="16"/></layer>
    <layer name="FE"><label name="Speaker" start="0" end="8"/><label name="Addressee" start="18" end="27"/><label name="Message" start="29" end="57"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="8"/><label name="Obj" start="18" end="27"/><label name="Dep" start="29" end="57"/></layer>
    <layer name="PT"><label name="NP" start="0" end="8"/><label name="NP" start="18" end="27"/><label name="VPto" start="29" end="57"/></layer>
  </annotationSet>
</sentence>
<sentence ID="3"><text>The captain orders everyone to wear a life jacket on deck .</text>
  <annotationSet luName="order.v" frameName="Request">
    <layer name="Target"><label name="Target" start="12" end="17"/></layer>
    <layer name="FE"><label name="Speaker" start="0" end="10"/><label name="Addressee" start="19" end="26"/><label name="Message" start="28" end="56"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="10"/><label name="Obj" start="19" end="26"/><label name="Dep" start="28" end="56"/></layer>
    <layer name="PT"><label name="NP" start="0" end="10"/><label name="NP" start="19" end="26"/><label name="VPto" start="28" end="56"/></layer>
  </annotationSet>
</sentence>
<sentence ID="4"><text>Her doctor has ordered her to rest for two weeks .</text>
  <annotationSet luName="order.v" frameName="Request">
    <layer name="Target"><label name="Target" start="15" end="21"/></layer>
    <layer name="FE"><label name="Speaker" start="0" end="9"/><label name="Addressee" start="23" end="25"/><label name="Message" start="27" end="47"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="9"/><label name="Obj" start="23" end="25"/><label name="Dep" start="27" end="47"/></layer>
    <layer name="PT"><label name="NP" start="0" end="9"/><label name="NP" start="23" end="25"/><label name="VPto" start="27" end="47"/></layer>
  </annotationSet>
</sentence>
<sentence ID="5"><text>We ordered two pizzas and a salad .</text>
  <annotationSet luName="order.v" frameName="Getting">
    <layer name="Target"><label name="Target" start="3" end="9"/></layer>
    <layer name="FE"><label name="Recipient" start="0" end="1"/><label name="Theme" start="11" end="32"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="1"/><label name="Obj" start="11" end="32"/></layer>
    <layer name="PT"><label name="NP" start="0" end="1"/><label name="NP" start="11" end="32"/></layer>
  </annotationSet>
</sentence>
<sentence ID="6"><text>She orders coffee at the same counter every morning .</text>
  <annotationSet luName="order.v" frameName="Getting">
    <layer name="Target"><label name="Target" start="4" end="9"/></layer>
    <layer name="FE"><label name="Recipient" start="0" end="2"/><label name="Theme" start="11" end="16"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="2"/><label name="Obj" start="11" end="16"/></layer>
    <layer name="PT"><label name="NP" start="0" end="2"/><label name="NP" start="11" end="16"/></layer>
  </annotationSet>
</sentence>
<sentence ID="7"><text>I have ordered a new keyboard from the shop .</text>
  <annotationSet luName="order.v" frameName="Getting">
    <layer name="Target"><label name="Target" start="7" end="13"/></layer>
    <layer name="FE"><label name="Recipient" start="0" end="0"/><label name="Theme" start="15" end="42"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="0"/><label name="Obj" start="15" end="42"/></layer>
    <layer name="PT"><label name="NP" start="0" end="0"/><label name="NP" start="15" end="42"/></layer>
  </annotationSet>
</sentence>
<sentence ID="8"><text>The library ordered thirty copies of the novel .</text>
  <annotationSet luName="order.v" frameName="Getting">
    <layer name="Target"><label name="Target" start="12" end="18"/></layer>
    <layer name="FE"><label name="Recipient" start="0" end="10"/><label name="Theme" start="20" end="45"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="10"/><label name="Obj" start="20" end="45"/></layer>
    <layer name="PT"><label name="NP" start="0" end="10"/><label name="NP" start="20" end="45"/></layer>
  </annotationSet>
</sentence>
<sentence ID="9"><text>The children ran across the field .</text>
  <annotationSet luName="run.v" frameName="Self_motion">
    <layer name="Target"><label name="Target" start="13" end="15"/></layer>
    <layer name="FE"><label name="Self_mover" start="0" end="11"/><label name="Path" start="17" end="32"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="11"/><label name="Dep" start="17" end="32"/></layer>
    <layer name="PT"><label name="NP" start="0" end="11"/><label name="PP" start="17" end="32"/></layer>
  </annotationSet>
</sentence>
<sentence ID="10"><text>She runs along the river before work .</text>
  <annotationSet luName="run.v" frameName="Self_motion">
    <layer name="Target"><label name="Target" start="4" end="7"/></layer>
    <layer name="FE"><label name="Self_mover" start="0" end="2"/><label name="Path" start="9" end="23"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="2"/><label name="Dep" start="9" end="23"/></layer>
    <layer name="PT"><label name="NP" start="0" end="2"/><label name="PP" start="9" end="23"/></layer>
  </annotationSet>
</sentence>
<sentence ID="11"><text>A dog was running toward the gate .</text>
  <annotationSet luName="run.v" frameName="Self_motion">
    <layer name="Target"><label name="Target" start="10" end="16"/></layer>
    <layer name="FE"><label name="Self_mover" start="0" end="4"/><label name="Path" start="18" end="32"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="4"/><label name="Dep" start="18" end="32"/></layer>
    <layer name="PT"><label name="NP" start="0" end="4"/><label name="PP" start="18" end="32"/></layer>
  </annotationSet>
</sentence>
<sentence ID="12"><text>We ran to the station in the rain .</text>
  <annotationSet luName="run.v" frameName="Self_motion">
    <layer name="Target"><label name="Target" start="3" end="5"/></layer>
    <layer name="FE"><label name="Self_mover" start="0" end="1"/><label name="Path" start="7" end="20"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="1"/><label name="Dep" start="7" end="20"/></layer>
    <layer name="PT"><label name="NP" start="0" end="1"/><label name="PP" start="7" end="20"/></layer>
  </annotationSet>
</sentence>
<sentence ID="13"><text>The garage charged me ninety dollars for the repair .</text>
  <annotationSet luName="charge.v" frameName="Commerce_collect">
    <layer name="Target"><label name="Target" start="11" end="17"/></layer>
    <layer name="FE"><label name="Seller" start="0" end="9"/><label name="Money" start="22" end="35"/><label name="Goods" start="37" end="50"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="9"/><label name="Obj" start="22" end="35"/><label name="Dep" start="37" end="50"/></layer>
    <layer name="PT"><label name="NP" start="0" end="9"/><label name="NP" start="22" end="35"/><label name="PP" start="37" end="50"/></layer>
  </annotationSet>
</sentence>
<sentence ID="14"><text>Hotels charge higher prices in August .</text>
  <annotationSet luName="charge.v" frameName="Commerce_collect">
    <layer name="Target"><label name="Target" start="7" end="12"/></layer>
    <layer name="FE"><label name="Seller" start="0" end="5"/><label name="Money" start="14" end="26"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="5"/><label name="Obj" start="14" end="26"/></layer>
    <layer name="PT"><label name="NP" start="0" end="5"/><label name="NP" start="14" end="26"/></layer>
  </annotationSet>
</sentence>
<sentence ID="15"><text>The bank charges a fee for each transfer .</text>
  <annotationSet luName="charge.v" frameName="Commerce_collect">
    <layer name="Target"><label name="Target" start="9" end="15"/></layer>
    <layer name="FE"><label name="Seller" start="0" end="7"/><label name="Money" start="17" end="39"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="7"/><label name="Obj" start="17" end="39"/></layer>
    <layer name="PT"><label name="NP" start="0" end="7"/><label name="NP" start="17" end="39"/></layer>
  </annotationSet>
</sentence>
<sentence ID="16"><text>They charged us extra for the luggage .</text>
  <annotationSet luName="charge.v" frameName="Commerce_collect">
    <layer name="Target"><label name="Target" start="5" end="11"/></layer>
    <layer name="FE"><label name="Seller" start="0" end="3"/><label name="Money" start="13" end="14"/><label name="Money" start="16" end="36"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="3"/><label name="Obj" start="13" end="14"/><label name="Obj" start="16" end="36"/></layer>
    <layer name="PT"><label name="NP" start="0" end="3"/><label name="NP" start="13" end="14"/><label name="NP" start="16" end="36"/></layer>
  </annotationSet>
</sentence>
<sentence ID="17"><text>The company fired its chief accountant .</text>
  <annotationSet luName="fire.v" frameName="Firing">
    <layer name="Target"><label name="Target" start="12" end="16"/></layer>
    <layer name="FE"><label name="Employer" start="0" end="10"/><label name="Employee" start="18" end="37"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="10"/><label name="Obj" start="18" end="37"/></layer>
    <layer name="PT"><label name="NP" start="0" end="10"/><label name="NP" start="18" end="37"/></layer>
  </annotationSet>
</sentence>
<sentence ID="18"><text>The club has fired the manager after six defeats .</text>
  <annotationSet luName="fire.v" frameName="Firing">
    <layer name="Target"><label name="Target" start="13" end="17"/></layer>
    <layer name="FE"><label name="Employer" start="0" end="7"/><label name="Employee" start="19" end="29"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="7"/><label name="Obj" start="19" end="29"/></layer>
    <layer name="PT"><label name="NP" start="0" end="7"/><label name="NP" start="19" end="29"/></layer>
  </annotationSet>
</sentence>
<sentence ID="19"><text>The editor fired two reporters last week .</text>
  <annotationSet luName="fire.v" frameName="Firing">
    <layer name="Target"><label name="Target" start="11" end="15"/></layer>
    <layer name="FE"><label name="Employer" start="0" end="9"/><label name="Employee" start="17" end="29"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="9"/><label name="Obj" start="17" end="29"/></layer>
    <layer name="PT"><label name="NP" start="0" end="9"/><label name="NP" start="17" end="29"/></layer>
  </annotationSet>
</sentence>
<sentence ID="20"><text>You can not fire a worker without notice .</text>
  <annotationSet luName="fire.v" frameName="Firing">
    <layer name="Target"><label name="Target" start="12" end="15"/></layer>
    <layer name="FE"><label name="Employer" start="0" end="2"/><label name="Employee" start="17" end="24"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="2"/><label name="Obj" start="17" end="24"/></layer>
    <layer name="PT"><label name="NP" start="0" end="2"/><label name="NP" start="17" end="24"/></layer>
  </annotationSet>
</sentence>
<sentence ID="21"><text>The soldiers fired rockets at the tower .</text>
  <annotationSet luName="fire.v" frameName="Shoot_projectiles">
    <layer name="Target"><label name="Target" start="13" end="17"/></layer>
    <layer name="FE"><label name="Agent" start="0" end="11"/><label name="Projectile" start="19" end="25"/><label name="Goal" start="27" end="38"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="11"/><label name="Obj" start="19" end="25"/><label name="Dep" start="27" end="38"/></layer>
    <layer name="PT"><label name="NP" start="0" end="11"/><label name="NP" start="19" end="25"/><label name="PP" start="27" end="38"/></layer>
  </annotationSet>
</sentence>
<sentence ID="22"><text>He fired an arrow into the target .</text>
  <annotationSet luName="fire.v" frameName="Shoot_projectiles">
    <layer name="Target"><label name="Target" start="3" end="7"/></layer>
    <layer name="FE"><label name="Agent" start="0" end="1"/><label name="Projectile" start="9" end="16"/><label name="Goal" start="18" end="32"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="1"/><label name="Obj" start="9" end="16"/><label name="Dep" start="18" end="32"/></layer>
    <layer name="PT"><label name="NP" start="0" end="1"/><label name="NP" start="9" end="16"/><label name="PP" start="18" end="32"/></layer>
  </annotationSet>
</sentence>
<sentence ID="23"><text>Police fired tear gas into the crowd .</text>
  <annotationSet luName="fire.v" frameName="Shoot_projectiles">
    <layer name="Target"><label name="Target" start="7" end="11"/></layer>
    <layer name="FE"><label name="Agent" start="0" end="5"/><label name="Projectile" start="13" end="20"/><label name="Goal" start="22" end="35"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="5"/><label name="Obj" start="13" end="20"/><label name="Dep" start="22" end="35"/></layer>
    <layer name="PT"><label name="NP" start="0" end="5"/><label name="NP" start="13" end="20"/><label name="PP" start="22" end="35"/></layer>
  </annotationSet>
</sentence>
<sentence ID="24"><text>Someone fired two bullets through the door .</text>
  <annotationSet luName="fire.v" frameName="Shoot_projectiles">
    <layer name="Target"><label name="Target" start="8" end="12"/></layer>
    <layer name="FE"><label name="Agent" start="0" end="6"/><label name="Projectile" start="14" end="24"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="6"/><label name="Obj" start="14" end="24"/></layer>
    <layer name="PT"><label name="NP" start="0" end="6"/><label name="NP" start="14" end="24"/></layer>
  </annotationSet>
</sentence>
<sentence ID="25"><text>She observed that the soup was cold .</text>
  <annotationSet luName="observe.v" frameName="Statement">
    <layer name="Target"><label name="Target" start="4" end="11"/></layer>
    <layer name="FE"><label name="Speaker" start="0" end="2"/><label name="Message" start="13" end="34"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="2"/><label name="Dep" start="13" end="34"/></layer>
    <layer name="PT"><label name="NP" start="0" end="2"/><label name="Sfin" start="13" end="34"/></layer>
  </annotationSet>
</sentence>
<sentence ID="26"><text>The judge observed that both sides had been careless .</text>
  <annotationSet luName="observe.v" frameName="Statement">
    <layer name="Target"><label name="Target" start="10" end="17"/></layer>
    <layer name="FE"><label name="Speaker" start="0" end="8"/><label name="Message" start="19" end="51"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="8"/><label name="Dep" start="19" end="51"/></layer>
    <layer name="PT"><label name="NP" start="0" end="8"/><label name="Sfin" start="19" end="51"/></layer>
  </annotationSet>
</sentence>
<sentence ID="27"><text>He observed drily that nobody had asked him .</text>
  <annotationSet luName="observe.v" frameName="Statement">
    <layer name="Target"><label name="Target" start="3" end="10"/></layer>
    <layer name="FE"><label name="Speaker" start="0" end="1"/><label name="Message" start="18" end="42"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="1"/><label name="Dep" start="18" end="42"/></layer>
    <layer name="PT"><label name="NP" start="0" end="1"/><label name="Sfin" start="18" end="42"/></layer>
  </annotationSet>
</sentence>
<sentence ID="28"><text>My aunt observed that it looked like rain .</text>
  <annotationSet luName="observe.v" frameName="Statement">
    <layer name="Target"><label name="Target" start="8" end="15"/></layer>
    <layer name="FE"><label name="Speaker" start="0" end="6"/><label name="Message" start="17" end="40"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="6"/><label name="Dep" start="17" end="40"/></layer>
    <layer name="PT"><label name="NP" start="0" end="6"/><label name="Sfin" start="17" end="40"/></layer>
  </annotationSet>
</sentence>
<sentence ID="29"><text>We observed the birds from a hide .</text>
  <annotationSet luName="observe.v" frameName="Perception_active">
    <layer name="Target"><label name="Target" start="3" end="10"/></layer>
    <layer name="FE"><label name="Perceiver_agentive" start="0" end="1"/><label name="Phenomenon" start="12" end="20"/><label name="Place" start="22" end="32"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="1"/><label name="Obj" start="12" end="20"/><label name="Dep" start="22" end="32"/></layer>
    <layer name="PT"><label name="NP" start="0" end="1"/><label name="NP" start="12" end="20"/><label name="PP" start="22" end="32"/></layer>
  </annotationSet>
</sentence>
<sentence ID="30"><text>Astronomers observed a comet near Jupiter .</text>
  <annotationSet luName="observe.v" frameName="Perception_active">
    <layer name="Target"><label name="Target" start="12" end="19"/></layer>
    <layer name="FE"><label name="Perceiver_agentive" start="0" end="10"/><label name="Phenomenon" start="21" end="40"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="10"/><label name="Obj" start="21" end="40"/></layer>
    <layer name="PT"><label name="NP" start="0" end="10"/><label name="NP" start="21" end="40"/></layer>
  </annotationSet>
</sentence>
<sentence ID="31"><text>She observed the children through a window .</text>
  <annotationSet luName="observe.v" frameName="Perception_active">
    <layer name="Target"><label name="Target" start="4" end="11"/></layer>
    <layer name="FE"><label name="Perceiver_agentive" start="0" end="2"/><label name="Phenomenon" start="13" end="24"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="2"/><label name="Obj" start="13" end="24"/></layer>
    <layer name="PT"><label name="NP" start="0" end="2"/><label name="NP" start="13" end="24"/></layer>
  </annotationSet>
</sentence>
<sentence ID="32"><text>Scientists have observed this behaviour in whales .</text>
  <annotationSet luName="observe.v" frameName="Perception_active">
    <layer name="Target"><label name="Target" start="16" end="23"/></layer>
    <layer name="FE"><label name="Perceiver_agentive" start="0" end="9"/><label name="Phenomenon" start="25" end="38"/></layer>
    <layer name="GF"><label name="Ext" start="0" end="9"/><label name="Obj" start="25" end="38"/></layer>
    <layer name="PT"><label name="NP" start="0" end="9"/><label name="NP" start="25" end="38"/></layer>
  </annotationSet>
</sentence>
</fullTextAnnotation>
