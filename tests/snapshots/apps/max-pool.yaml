# region at line 12
# S0 is from line 15
# S1 is from line 19
# S2 is from line 21
domain: "[channels, h, w] -> { S0[c, y, x] : 0 <= c < channels and 0 <= y < h and 0 <= x < w; S1[c, y, x, dy, dx] : 0 <= c < channels and 0 <= y < h and 0 <= x < w and 0 <= dy <= 1 and 0 <= dx <= 1; S2[c, y, x] : 0 <= c < channels and 0 <= y < h and 0 <= x < w }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops c: threads"
    child:
      schedule: "[channels, h, w] -> [{ S0[c, y, x] -> [(c)]; S1[c, y, x, dy, dx] -> [(c)]; S2[c, y, x] -> [(c)] }]"
      coincident: [ 1 ]
      child:
        mark: "loops y"
        child:
          schedule: "[channels, h, w] -> [{ S0[c, y, x] -> [(y)]; S1[c, y, x, dy, dx] -> [(y)]; S2[c, y, x] -> [(y)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops x: vector, trips 112"
            child:
              schedule: "[channels, h, w] -> [{ S0[c, y, x] -> [(x)]; S1[c, y, x, dy, dx] -> [(x)]; S2[c, y, x] -> [(x)] }]"
              coincident: [ 1 ]
              child:
                mark: "local best_1: float"
                child:
                  sequence:
                  - filter: "{ S0[c, y, x] }"
                    child:
                      mark: "accesses 0: { S0[c, y, x] -> best_1[] }"
                      child: leaf
                  - filter: "{ S1[c, y, x, dy, dx] }"
                    child:
                      mark: "loops dy: unroll 2"
                      child:
                        schedule: "[channels, h, w] -> [{ S1[c, y, x, dy, dx] -> [(dy)] }]"
                        child:
                          mark: "loops dx: unroll 2"
                          child:
                            schedule: "[channels, h, w] -> [{ S1[c, y, x, dy, dx] -> [(dx)] }]"
                            child:
                              mark: "accesses 1: { S1[c, y, x, dy, dx] -> best_1[] }; 2: { S1[c, y, x, dy, dx] -> best_1[] }"
                              child: leaf
                  - filter: "{ S2[c, y, x] }"
                    child:
                      mark: "accesses 0: { S2[c, y, x] -> best_1[] }"
                      child: leaf
