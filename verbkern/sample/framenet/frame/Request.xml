<frame name="Request" xmlns="http://framenet.icsi.berkeley.edu">
  <FE name="Speaker" coreType="Core"/>
  <FE name="Addressee" coreType="Core"/>
  <FE name="Message" coreType="Core"/>
  <lexUnit name="order.v" ID="1"/>
  <lexUnit name="command.v" ID="2"/>
  <lexUnit name="ask.v" ID="3"/>
  <lexUnit name="urge.v" ID="4"/>
</frame>
