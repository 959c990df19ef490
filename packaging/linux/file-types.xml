<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-rankscope-recording">
    <comment>Rankscope recording</comment>
    <icon name="rankscope"/>
    <glob pattern="*.rsc"/>
    <magic priority="80">
      <match type="string" offset="0" value="\x89RSC\r\n\x1a\n"/>
    </magic>
  </mime-type>
  <!-- Other TOML files are not ours to claim. -->
  <mime-type type="application/x-rankscope-lab">
    <comment>Rankscope lab</comment>
    <icon name="rankscope"/>
    <sub-class-of type="application/toml"/>
    <glob pattern="*.lab.toml"/>
  </mime-type>
</mime-info>
