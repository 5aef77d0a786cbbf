<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-twinbench">
    <comment>Twinbench session</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.twinbench"/>
  </mime-type>
</mime-info>
