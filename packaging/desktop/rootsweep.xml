<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-rootsweep-equations">
    <comment>Rootsweep equations</comment>
    <sub-class-of type="text/plain"/>
    <icon name="rootsweep"/>
    <glob pattern="*.eqs"/>
  </mime-type>
  <mime-type type="application/x-rootsweep-project">
    <comment>Rootsweep project</comment>
    <sub-class-of type="application/json"/>
    <icon name="rootsweep"/>
    <glob pattern="*.rsproj"/>
  </mime-type>
</mime-info>
