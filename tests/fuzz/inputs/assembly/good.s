.chip "tiny"
.program front_end="tflite" window_bytes=1000 macs=1099511627776
.input "serving_default:0" int8[1, 3, 4] offset=0 scale=7.038530691851209e-26 zero_point=-128
.input "größe # \"x\"\\\x0d\x0a" bool[] offset=16
.output "" bf16[0, 2] offset=1000 scale=2.0 zero_point=0
.layer "conv/Relu;bias" op="CONV_2D" macs=1099511627776 memory_bytes=12 first_word=1 words=3 marked_by=load
.layer "flat" op="RESHAPE" macs=0 memory_bytes=0 first_word=0 words=0

# layer "conv/Relu;bias"
  load buffer=64 bytes=12 mark  # word 8
  halt  # word 9

.data offset=256
    hex="a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5"
    hex="a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5"
    hex="a5a5a5a5"
.data offset=7
