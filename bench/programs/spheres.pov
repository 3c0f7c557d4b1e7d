// Mirrors and glass on a marble floor. A ray tracer's arithmetic is in many short, branchy functions.
#version 3.7;
global_settings { assumed_gamma 1 max_trace_level 8 }
camera { location <0, 5, -11> look_at 0 }
light_source { <-8, 12, -9> rgb 1 area_light 2 * x, 2 * z, 3, 3 }
plane { y, -0.6 pigment { marble turbulence 0.8 } finish { reflection 0.2 } }
#for (Row, -3, 3)
  #for (Column, -3, 3)
    sphere { <1.5 * Column, 0, 1.5 * Row>, 0.6
      pigment { rgbf <0.9, 0.5, 0.3, 0.7 * mod(Row + Column + 6, 2)> }
      finish { reflection 0.3 phong 1 } interior { ior 1.5 } }
  #end
#end
