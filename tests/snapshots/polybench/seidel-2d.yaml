# region at line 9
# S0 is from line 12
domain: "[tsteps, n] -> { S0[t, i, j] : 0 <= t < tsteps and 0 < i <= n - 2 and 0 < j <= n - 2 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops t"
    child:
      schedule: "[tsteps, n] -> [{ S0[t, i, j] -> [(t)] }]"
      child:
        mark: "loops i: jam 4 (along diagonals); j"
        child:
          schedule: "[tsteps, n] -> [{ S0[t, i, j] -> [(i)] }, { S0[t, i, j] -> [(i + j)] }]"
