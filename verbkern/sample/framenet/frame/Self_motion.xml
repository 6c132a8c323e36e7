<frame name="Self_motion" xmlns="http://framenet.icsi.berkeley.edu">
  <FE name="Self_mover" coreType="Core"/>
  <FE name="Path" coreType="Core"/>
  <lexUnit name="run.v" ID="9"/>
  <lexUnit name="charge.v" ID="10"/>
  <lexUnit name="walk.v" ID="11"/>
  <lexUnit name="march.v" ID="12"/>
</frame>
