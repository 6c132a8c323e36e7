<frame name="Perception_active" xmlns="http://framenet.icsi.berkeley.edu">
  <FE name="Perceiver_agentive" coreType="Core"/>
  <FE name="Phenomenon" coreType="Core"/>
  <FE name="Place" coreType="Core"/>
  <lexUnit name="observe.v" ID="26"/>
  <lexUnit name="watch.v" ID="27"/>
  <lexUnit name="view.v" ID="28"/>
</frame>
