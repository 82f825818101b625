# region at line 11
# S0 is from line 12
# S1 is from line 14
# S2 is from line 15
domain: "[n, taps] -> { S0[i] : 0 <= i < n; S1[i, t] : 0 <= i < n and 0 <= t < taps; S2[i] : 0 <= i < n }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops i_tile: threads; i: vector"
    child:
      schedule: "[n, taps] -> [{ S0[i] -> [(floor((i)/4096))]; S1[i, t] -> [(floor((i)/4096))]; S2[i] -> [(floor((i)/4096))] }, { S0[i] -> [(i)]; S1[i, t] -> [(i)]; S2[i] -> [(i)] }]"
      coincident: [ 1, 1 ]
      child:
        mark: "local sum_1: float"
        child:
          sequence:
          - filter: "{ S0[i] }"
            child:
              mark: "accesses 0: { S0[i] -> sum_1[] }"
              child: leaf
          - filter: "{ S1[i, t] }"
            child:
              mark: "loops t"
              child:
                schedule: "[n, taps] -> [{ S1[i, t] -> [(t)] }]"
                child:
                  mark: "accesses 0: { S1[i, t] -> sum_1[] }; 3: { S1[i, t] -> sum_1[] }"
                  child: leaf
          - filter: "{ S2[i] }"
            child:
              mark: "accesses 0: { S2[i] -> sum_1[] }"
              child: leaf
