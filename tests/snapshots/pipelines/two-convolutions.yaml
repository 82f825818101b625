# region at line 12
# S0_0 is from line 14
# S1_1 is from line 17
# S2_2 is from line 18
# S3_3 is from line 22
# S4_4 is from line 25
# S5_5 is from line 26
domain: "[h, w] -> { S0_0[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x <= w + 1 and 4096x_tile <= x <= 4096x_tile + 4097; S1_1[y_tile, x_tile, y, x, ky, kx] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x <= w + 1 and 4096x_tile <= x <= 4096x_tile + 4097 and 0 <= ky <= 2 and 0 <= kx <= 2; S2_2[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x <= w + 1 and 4096x_tile <= x <= 4096x_tile + 4097; S3_3[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095; S4_4[y_tile, x_tile, y, x, ky, kx] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095 and 0 <= ky <= 2 and 0 <= kx <= 2; S5_5[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops y_tile: threads; x_tile"
    child:
      schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(y_tile)]; S1_1[y_tile, x_tile, y, x, ky, kx] -> [(y_tile)]; S2_2[y_tile, x_tile, y, x] -> [(y_tile)]; S3_3[y_tile, x_tile, y, x] -> [(y_tile)]; S4_4[y_tile, x_tile, y, x, ky, kx] -> [(y_tile)]; S5_5[y_tile, x_tile, y, x] -> [(y_tile)] }, { S0_0[y_tile, x_tile, y, x] -> [(x_tile)]; S1_1[y_tile, x_tile, y, x, ky, kx] -> [(x_tile)]; S2_2[y_tile, x_tile, y, x] -> [(x_tile)]; S3_3[y_tile, x_tile, y, x] -> [(x_tile)]; S4_4[y_tile, x_tile, y, x, ky, kx] -> [(x_tile)]; S5_5[y_tile, x_tile, y, x] -> [(x_tile)] }]"
      permutable: 1
      coincident: [ 1, 1 ]
      child:
        mark: "local hidden_tile[4][4112]: float"
        child:
          mark: "loops y"
          child:
            schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(y)]; S1_1[y_tile, x_tile, y, x, ky, kx] -> [(y)]; S2_2[y_tile, x_tile, y, x] -> [(y)]; S3_3[y_tile, x_tile, y, x] -> [(y + 2)]; S4_4[y_tile, x_tile, y, x, ky, kx] -> [(y + 2)]; S5_5[y_tile, x_tile, y, x] -> [(y + 2)] }]"
            child:
              sequence:
              - filter: "{ S0_0[y_tile, x_tile, y, x]; S1_1[y_tile, x_tile, y, x, ky, kx]; S2_2[y_tile, x_tile, y, x] }"
                child:
                  mark: "loops x: vector, trips 4098"
                  child:
                    schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(x)]; S1_1[y_tile, x_tile, y, x, ky, kx] -> [(x)]; S2_2[y_tile, x_tile, y, x] -> [(x)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "local sum_2: float"
                      child:
                        sequence:
                        - filter: "{ S0_0[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S0_0[y_tile, x_tile, y, x] -> sum_2[] }"
                            child: leaf
                        - filter: "{ S1_1[y_tile, x_tile, y, x, ky, kx] }"
                          child:
                            mark: "loops ky: unroll 3"
                            child:
                              schedule: "[h, w] -> [{ S1_1[y_tile, x_tile, y, x, ky, kx] -> [(ky)] }]"
                              child:
                                mark: "loops kx: unroll 3"
                                child:
                                  schedule: "[h, w] -> [{ S1_1[y_tile, x_tile, y, x, ky, kx] -> [(kx)] }]"
                                  child:
                                    mark: "accesses 0: { S1_1[y_tile, x_tile, y, x, ky, kx] -> sum_2[] }; 3: { S1_1[y_tile, x_tile, y, x, ky, kx] -> sum_2[] }"
                                    child: leaf
                        - filter: "{ S2_2[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S2_2[y_tile, x_tile, y, x] -> sum_2[] }; 1: { S2_2[y_tile, x_tile, y, x] -> hidden_tile[y - 4*floor((y)/4), -4096*x_tile + x] }"
                            child: leaf
              - filter: "{ S3_3[y_tile, x_tile, y, x]; S4_4[y_tile, x_tile, y, x, ky, kx]; S5_5[y_tile, x_tile, y, x] }"
                child:
                  mark: "loops x: vector, trips 4096"
                  child:
                    schedule: "[h, w] -> [{ S3_3[y_tile, x_tile, y, x] -> [(x)]; S4_4[y_tile, x_tile, y, x, ky, kx] -> [(x)]; S5_5[y_tile, x_tile, y, x] -> [(x)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "local sum_1_1: float"
                      child:
                        sequence:
                        - filter: "{ S3_3[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S3_3[y_tile, x_tile, y, x] -> sum_1_1[] }"
                            child: leaf
                        - filter: "{ S4_4[y_tile, x_tile, y, x, ky, kx] }"
                          child:
                            mark: "loops ky: unroll 3"
                            child:
                              schedule: "[h, w] -> [{ S4_4[y_tile, x_tile, y, x, ky, kx] -> [(ky)] }]"
                              child:
                                mark: "loops kx: unroll 3"
                                child:
                                  schedule: "[h, w] -> [{ S4_4[y_tile, x_tile, y, x, ky, kx] -> [(kx)] }]"
                                  child:
                                    mark: "accesses 0: { S4_4[y_tile, x_tile, y, x, ky, kx] -> sum_1_1[] }; 2: { S4_4[y_tile, x_tile, y, x, ky, kx] -> hidden_tile[y + ky - 4*floor((y + ky)/4), -4096*x_tile + x + kx] }; 3: { S4_4[y_tile, x_tile, y, x, ky, kx] -> sum_1_1[] }"
                                    child: leaf
                        - filter: "{ S5_5[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S5_5[y_tile, x_tile, y, x] -> sum_1_1[] }"
                            child: leaf
