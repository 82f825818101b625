# region at line 12
# S0 is from line 16
# S1 is from line 20
domain: "[batch, cin, cout, h, w] -> { S0[b, o, y, x] : 0 <= b < batch and 0 <= o < cout and 0 <= y < h and 0 <= x < w; S1[b, o, y, x, c, ky, kx] : 0 <= b < batch and 0 <= o < cout and 0 <= y < h and 0 <= x < w and 0 <= c < cin and 0 <= ky <= 2 and 0 <= kx <= 2 }"
child:
  mark: "region 0 as optimized"
  child:
    sequence:
    - filter: "{ S0[b, o, y, x] }"
      child:
        mark: "loops b: threads"
        child:
          schedule: "[batch, cin, cout, h, w] -> [{ S0[b, o, y, x] -> [(b)] }]"
          coincident: [ 1 ]
          child:
            mark: "loops o"
            child:
              schedule: "[batch, cin, cout, h, w] -> [{ S0[b, o, y, x] -> [(o)] }]"
              coincident: [ 1 ]
              child:
                mark: "loops y"
                child:
                  schedule: "[batch, cin, cout, h, w] -> [{ S0[b, o, y, x] -> [(y)] }]"
                  coincident: [ 1 ]
                  child:
                    mark: "loops x: vector, trips 56"
                    child:
                      schedule: "[batch, cin, cout, h, w] -> [{ S0[b, o, y, x] -> [(x)] }]"
                      coincident: [ 1 ]
                      child:
                        mark: "accesses 1: { S0[b, o, y, x] -> out[b, o, y, x] }"
                        child: leaf
    - filter: "{ S1[b, o, y, x, c, ky, kx] }"
      child:
        mark: "loops b: product, threads, packed; o; y; x; c; ky; kx"
        child:
          schedule: "[batch, cin, cout, h, w] -> [{ S1[b, o, y, x, c, ky, kx] -> [(b)] }, { S1[b, o, y, x, c, ky, kx] -> [(o)] }, { S1[b, o, y, x, c, ky, kx] -> [(y)] }, { S1[b, o, y, x, c, ky, kx] -> [(x)] }, { S1[b, o, y, x, c, ky, kx] -> [(c)] }, { S1[b, o, y, x, c, ky, kx] -> [(ky)] }, { S1[b, o, y, x, c, ky, kx] -> [(kx)] }]"
          child:
            mark: "accesses 0: { S1[b, o, y, x, c, ky, kx] -> out[b, o, y, x] }; 3: { S1[b, o, y, x, c, ky, kx] -> out[b, o, y, x] }"
            child: leaf
