# region at line 12
# S0_0 is from line 14
# S1_1 is from line 16
# S2_2 is from line 21
# S3_3 is from line 22
# S4_4 is from line 23
# S5_5 is from line 27
# S6_6 is from line 30
# S7_7 is from line 33
# S8_8 is from line 41
domain: "[h, w] -> { S0_0[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x <= w + 1 and 1024x_tile <= x <= 1024x_tile + 1025; S1_1[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x <= w + 1 and 1024x_tile <= x <= 1024x_tile + 1025; S2_2[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x <= w + 1 and 1024x_tile <= x <= 1024x_tile + 1025; S3_3[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x <= w + 1 and 1024x_tile <= x <= 1024x_tile + 1025; S4_4[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y <= h + 1 and 128y_tile <= y <= 128y_tile + 129 and 0 <= x <= w + 1 and 1024x_tile <= x <= 1024x_tile + 1025; S5_5[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 1024x_tile <= x <= 1024x_tile + 1023; S6_6[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 1024x_tile <= x <= 1024x_tile + 1023; S7_7[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 1024x_tile <= x <= 1024x_tile + 1023; S8_8[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 1024x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 1024x_tile <= x <= 1024x_tile + 1023 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops y_tile: threads; x_tile"
    child:
      schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(y_tile)]; S1_1[y_tile, x_tile, y, x] -> [(y_tile)]; S2_2[y_tile, x_tile, y, x] -> [(y_tile)]; S3_3[y_tile, x_tile, y, x] -> [(y_tile)]; S4_4[y_tile, x_tile, y, x] -> [(y_tile)]; S5_5[y_tile, x_tile, y, x] -> [(y_tile)]; S6_6[y_tile, x_tile, y, x] -> [(y_tile)]; S7_7[y_tile, x_tile, y, x] -> [(y_tile)]; S8_8[y_tile, x_tile, y, x] -> [(y_tile)] }, { S0_0[y_tile, x_tile, y, x] -> [(x_tile)]; S1_1[y_tile, x_tile, y, x] -> [(x_tile)]; S2_2[y_tile, x_tile, y, x] -> [(x_tile)]; S3_3[y_tile, x_tile, y, x] -> [(x_tile)]; S4_4[y_tile, x_tile, y, x] -> [(x_tile)]; S5_5[y_tile, x_tile, y, x] -> [(x_tile)]; S6_6[y_tile, x_tile, y, x] -> [(x_tile)]; S7_7[y_tile, x_tile, y, x] -> [(x_tile)]; S8_8[y_tile, x_tile, y, x] -> [(x_tile)] }]"
      permutable: 1
      coincident: [ 1, 1 ]
      child:
        mark: "local syy_tile[1040]: float; sxx_tile[1040]: float; gxy_tile[4][1040]: float; gyy_tile[4][1040]: float; gxx_tile[4][1040]: float"
        child:
          mark: "loops y"
          child:
            schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(y)]; S1_1[y_tile, x_tile, y, x] -> [(y)]; S2_2[y_tile, x_tile, y, x] -> [(y)]; S3_3[y_tile, x_tile, y, x] -> [(y)]; S4_4[y_tile, x_tile, y, x] -> [(y)]; S5_5[y_tile, x_tile, y, x] -> [(y + 2)]; S6_6[y_tile, x_tile, y, x] -> [(y + 2)]; S7_7[y_tile, x_tile, y, x] -> [(y + 2)]; S8_8[y_tile, x_tile, y, x] -> [(y + 2)] }]"
            child:
              sequence:
              - filter: "{ S0_0[y_tile, x_tile, y, x]; S1_1[y_tile, x_tile, y, x]; S2_2[y_tile, x_tile, y, x]; S3_3[y_tile, x_tile, y, x]; S4_4[y_tile, x_tile, y, x] }"
                child:
                  mark: "loops x: vector, trips 1026"
                  child:
                    schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(x)]; S1_1[y_tile, x_tile, y, x] -> [(x)]; S2_2[y_tile, x_tile, y, x] -> [(x)]; S3_3[y_tile, x_tile, y, x] -> [(x)]; S4_4[y_tile, x_tile, y, x] -> [(x)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "local gx_tile: float; gy_tile: float"
                      child:
                        sequence:
                        - filter: "{ S0_0[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 6: { S0_0[y_tile, x_tile, y, x] -> gx_tile[] }"
                            child: leaf
                        - filter: "{ S1_1[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 6: { S1_1[y_tile, x_tile, y, x] -> gy_tile[] }"
                            child: leaf
                        - filter: "{ S2_2[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S2_2[y_tile, x_tile, y, x] -> gx_tile[] }; 1: { S2_2[y_tile, x_tile, y, x] -> gx_tile[] }; 2: { S2_2[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y)/4), -1024*x_tile + x] }"
                            child: leaf
                        - filter: "{ S3_3[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S3_3[y_tile, x_tile, y, x] -> gy_tile[] }; 1: { S3_3[y_tile, x_tile, y, x] -> gy_tile[] }; 2: { S3_3[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y)/4), -1024*x_tile + x] }"
                            child: leaf
                        - filter: "{ S4_4[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S4_4[y_tile, x_tile, y, x] -> gx_tile[] }; 1: { S4_4[y_tile, x_tile, y, x] -> gy_tile[] }; 2: { S4_4[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y)/4), -1024*x_tile + x] }"
                            child: leaf
              - filter: "{ S5_5[y_tile, x_tile, y, x] }"
                child:
                  mark: "loops x: vector, trips 1024"
                  child:
                    schedule: "[h, w] -> [{ S5_5[y_tile, x_tile, y, x] -> [(x)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y)/4), -1024*x_tile + x] }; 1: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y)/4), -1024*x_tile + x + 1] }; 2: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y)/4), -1024*x_tile + x + 2] }; 3: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x] }; 4: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x + 1] }; 5: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x + 2] }; 6: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x] }; 7: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x + 1] }; 8: { S5_5[y_tile, x_tile, y, x] -> gxx_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x + 2] }; 9: { S5_5[y_tile, x_tile, y, x] -> sxx_tile[-1024*x_tile + x] }"
                      child: leaf
              - filter: "{ S6_6[y_tile, x_tile, y, x] }"
                child:
                  mark: "loops x: vector, trips 1024"
                  child:
                    schedule: "[h, w] -> [{ S6_6[y_tile, x_tile, y, x] -> [(x)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "accesses 0: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y)/4), -1024*x_tile + x] }; 1: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y)/4), -1024*x_tile + x + 1] }; 2: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y)/4), -1024*x_tile + x + 2] }; 3: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x] }; 4: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x + 1] }; 5: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x + 2] }; 6: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x] }; 7: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x + 1] }; 8: { S6_6[y_tile, x_tile, y, x] -> gyy_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x + 2] }; 9: { S6_6[y_tile, x_tile, y, x] -> syy_tile[-1024*x_tile + x] }"
                      child: leaf
              - filter: "{ S7_7[y_tile, x_tile, y, x]; S8_8[y_tile, x_tile, y, x] }"
                child:
                  mark: "loops x: vector, trips 1024"
                  child:
                    schedule: "[h, w] -> [{ S7_7[y_tile, x_tile, y, x] -> [(x)]; S8_8[y_tile, x_tile, y, x] -> [(x)] }]"
                    coincident: [ 1 ]
                    child:
                      mark: "local sxy_tile: float"
                      child:
                        sequence:
                        - filter: "{ S7_7[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y)/4), -1024*x_tile + x] }; 1: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y)/4), -1024*x_tile + x + 1] }; 2: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y)/4), -1024*x_tile + x + 2] }; 3: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x] }; 4: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x + 1] }; 5: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y + 1)/4) + 1, -1024*x_tile + x + 2] }; 6: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x] }; 7: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x + 1] }; 8: { S7_7[y_tile, x_tile, y, x] -> gxy_tile[y - 4*floor((y + 2)/4) + 2, -1024*x_tile + x + 2] }; 9: { S7_7[y_tile, x_tile, y, x] -> sxy_tile[] }"
                            child: leaf
                        - filter: "{ S8_8[y_tile, x_tile, y, x] }"
                          child:
                            mark: "accesses 0: { S8_8[y_tile, x_tile, y, x] -> sxx_tile[-1024*x_tile + x] }; 1: { S8_8[y_tile, x_tile, y, x] -> syy_tile[-1024*x_tile + x] }; 2: { S8_8[y_tile, x_tile, y, x] -> sxy_tile[] }; 3: { S8_8[y_tile, x_tile, y, x] -> sxy_tile[] }; 4: { S8_8[y_tile, x_tile, y, x] -> sxx_tile[-1024*x_tile + x] }; 5: { S8_8[y_tile, x_tile, y, x] -> syy_tile[-1024*x_tile + x] }; 6: { S8_8[y_tile, x_tile, y, x] -> sxx_tile[-1024*x_tile + x] }; 7: { S8_8[y_tile, x_tile, y, x] -> syy_tile[-1024*x_tile + x] }"
                            child: leaf
