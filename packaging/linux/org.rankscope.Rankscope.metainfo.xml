<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.rankscope.Rankscope</id>
  <name>Rankscope</name>
  <summary>See why an MPI transfer is slow or stuck</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Rankscope is a test harness around an MPI-style point-to-point engine. Set up ranks and transfers, or bring an MPI
      program, and step both ways through each decision: which protocol, which match, which IOV load, and why.
    </p>
  </description>
  <launchable type="desktop-id">org.rankscope.Rankscope.desktop</launchable>
  <provides>
    <binary>rankscope</binary>
    <binary>rankscope-cli</binary>
    <mediatype>application/x-rankscope-recording</mediatype>
    <mediatype>application/x-rankscope-lab</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
