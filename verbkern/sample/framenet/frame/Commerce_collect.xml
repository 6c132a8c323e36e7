<frame name="Commerce_collect" xmlns="http://framenet.icsi.berkeley.edu">
  <FE name="Seller" coreType="Core"/>
  <FE name="Money" coreType="Core"/>
  <FE name="Goods" coreType="Core"/>
  <lexUnit name="charge.v" ID="13"/>
  <lexUnit name="bill.v" ID="14"/>
  <lexUnit name="collect.v" ID="15"/>
</frame>
