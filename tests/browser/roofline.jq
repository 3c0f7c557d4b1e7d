# Gives a page's data ten roofs, the kernels of tests/bounds, and a main with almost no FLOPs.
.report.functions[0] as $usual
| .report.roofs = {
    host: "node",
    gflops: { scalar: 10, "128": 20, "256": 40, "512": 72 },
    gb_per_s: { l1: 250, l2: 80, l3: 19, memory: 10, memory_share: 9 }
  }
| .report.functions = [
    ["stream", 800, 0.083, "double", "memory"],
    ["cached", 12000, 0.083, "double", "cache"],
    ["registers", 70000, 5000, "single", "compute"],
    ["chain", 700, 5000, "double", "scalar"],
    ["main", 0.004, 0.000002, "double", null]
    | . as [$name, $mflops, $intensity, $precision, $bound]
    | $usual + { display_name: $name, "label": $name, share: 0.2, bytes: 1e9,
                 flops_by_width: { "256": 1e9 }, $mflops, $intensity, $precision, $bound }
  ]
