<frame name="Statement" xmlns="http://framenet.icsi.berkeley.edu">
  <FE name="Speaker" coreType="Core"/>
  <FE name="Message" coreType="Core"/>
  <lexUnit name="observe.v" ID="22"/>
  <lexUnit name="say.v" ID="23"/>
  <lexUnit name="remark.v" ID="24"/>
  <lexUnit name="maintain.v" ID="25"/>
</frame>
