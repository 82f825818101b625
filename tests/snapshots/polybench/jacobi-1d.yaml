# region at line 9
# S0 is from line 11
# S1 is from line 13
domain: "[tsteps, n] -> { S0[t, i] : 0 <= t < tsteps and 0 < i <= n - 2; S1[t, i] : 0 <= t < tsteps and 0 < i <= n - 2 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops t"
    child:
      schedule: "[tsteps, n] -> [{ S0[t, i] -> [(t)]; S1[t, i] -> [(t)] }]"
      child:
        sequence:
        - filter: "{ S0[t, i] }"
          child:
            mark: "loops i: vector, trips 1998"
            child:
              schedule: "[tsteps, n] -> [{ S0[t, i] -> [(i)] }]"
              coincident: [ 1 ]
        - filter: "{ S1[t, i] }"
          child:
            mark: "loops i: vector, trips 1998"
            child:
              schedule: "[tsteps, n] -> [{ S1[t, i] -> [(i)] }]"
              coincident: [ 1 ]
