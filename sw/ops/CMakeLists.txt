vtpu_library(ops
  SOURCES byte_function.cc collective.cc contraction.cc convolve.cc divide.cc einsum.cc elementwise.cc index.cc
          lanes.cc network.cc pick.cc quantize.cc reduce.cc resize.cc shape.cc top_k.cc value.cc window.cc
          math/exponential.cc math/logarithm.cc math/power.cc math/roots.cc math/shortcuts.cc math/steps.cc
          math/trigonometric.cc
  LINKS vtpu_graph)
