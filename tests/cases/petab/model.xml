<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4">
  <model id="switch">
    <listOfCompartments>
      <compartment id="cell" size="1"/>
    </listOfCompartments>
    <listOfSpecies>
      <species id="Off" compartment="cell" initialConcentration="1"/>
      <species id="On" compartment="cell" initialConcentration="0"/>
    </listOfSpecies>
    <listOfParameters>
      <parameter id="up" value="1"/>
      <parameter id="down" value="1"/>
      <parameter id="stimulus" value="0"/>
    </listOfParameters>
    <listOfReactions>
      <reaction id="flip">
        <listOfReactants><speciesReference species="Off"/></listOfReactants>
        <listOfProducts><speciesReference species="On"/></listOfProducts>
        <kineticLaw>
          <math xmlns="http://www.w3.org/1998/Math/MathML">
            <apply><minus/>
              <apply><times/><ci>up</ci><ci>stimulus</ci><ci>Off</ci></apply>
              <apply><times/><ci>down</ci><ci>On</ci></apply>
            </apply>
          </math>
        </kineticLaw>
      </reaction>
    </listOfReactions>
  </model>
</sbml>
