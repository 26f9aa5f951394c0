<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>io.rootsweep.Rootsweep</id>
  <name>Rootsweep</name>
  <summary>Find every root of a system of nonlinear equations</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Type a system of equations. Rootsweep sweeps millions of starting points on your GPU or CPU, draws the basins
      live, and lists each root with an honest verdict. Often it proves that no root is missing.
    </p>
    <p>It also finds the minima of a fit and the attractors of a flow, and draws bifurcation diagrams.</p>
  </description>
  <launchable type="desktop-id">rootsweep.desktop</launchable>
  <provides>
    <binary>rootsweep-gui</binary>
    <mediatype>text/x-rootsweep-equations</mediatype>
    <mediatype>application/x-rootsweep-project</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
