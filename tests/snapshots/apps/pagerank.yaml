# region at line 11
# S0 is from line 13
# S1 is from line 15
# S2 is from line 17
# S3 is from line 18
domain: "[steps, n] -> { S0[t, v] : 0 <= t < steps and 0 <= v < n; S1[t, v] : 0 <= t < steps and 0 <= v < n; S2[t, v, e] : 0 <= t < steps and 0 <= v < n and 0 <= e <= 15; S3[t, v] : 0 <= t < steps and 0 <= v < n }"
child:
  mark: "region 0 as optimized where degree = 16"
  child:
    mark: "loops t"
    child:
      schedule: "[steps, n] -> [{ S0[t, v] -> [(t)]; S1[t, v] -> [(t)]; S2[t, v, e] -> [(t)]; S3[t, v] -> [(t)] }]"
      child:
        sequence:
        - filter: "{ S0[t, v] }"
          child:
            mark: "loops v_tile: threads; v: vector"
            child:
              schedule: "[steps, n] -> [{ S0[t, v] -> [(floor((v)/4096))] }, { S0[t, v] -> [(v)] }]"
              coincident: [ 1, 1 ]
        - filter: "{ S1[t, v]; S2[t, v, e]; S3[t, v] }"
          child:
            mark: "loops v: threads"
            child:
              schedule: "[steps, n] -> [{ S1[t, v] -> [(v)]; S2[t, v, e] -> [(v)]; S3[t, v] -> [(v)] }]"
              coincident: [ 1 ]
              child:
                mark: "local sum_1: double"
                child:
                  sequence:
                  - filter: "{ S1[t, v] }"
                    child:
                      mark: "accesses 0: { S1[t, v] -> sum_1[] }"
                      child: leaf
                  - filter: "{ S2[t, v, e] }"
                    child:
                      mark: "loops e: vector, trips 16 (joins S2 at the end)"
                      child:
                        schedule: "[steps, n] -> [{ S2[t, v, e] -> [(e)] }]"
                        child:
                          mark: "accesses 0: { S2[t, v, e] -> sum_1[] }; 3: { S2[t, v, e] -> sum_1[] }"
                          child: leaf
                  - filter: "{ S3[t, v] }"
                    child:
                      mark: "accesses 0: { S3[t, v] -> sum_1[] }"
                      child: leaf
