<frame name="Shoot_projectiles" xmlns="http://framenet.icsi.berkeley.edu">
  <FE name="Agent" coreType="Core"/>
  <FE name="Projectile" coreType="Core"/>
  <FE name="Goal" coreType="Core"/>
  <lexUnit name="fire.v" ID="19"/>
  <lexUnit name="launch.v" ID="20"/>
  <lexUnit name="shoot.v" ID="21"/>
</frame>
