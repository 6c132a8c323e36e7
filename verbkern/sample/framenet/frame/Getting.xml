<frame name="Getting" xmlns="http://framenet.icsi.berkeley.edu">
  <FE name="Recipient" coreType="Core"/>
  <FE name="Theme" coreType="Core"/>
  <FE name="Source" coreType="Core"/>
  <lexUnit name="order.v" ID="5"/>
  <lexUnit name="get.v" ID="6"/>
  <lexUnit name="obtain.v" ID="7"/>
  <lexUnit name="win.v" ID="8"/>
</frame>
