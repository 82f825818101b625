# region at line 11
# S0_0 is from line 13
# S1_1 is from line 17
# S2_2 is from line 21
# S3_3 is from line 24
domain: "[h, w] -> { S0_0[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y <= h + 3 and 128y_tile <= y <= 128y_tile + 131 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095; S1_1[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095; S2_2[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095; S3_3[y_tile, x_tile, y, x] : h > 0 and w > 0 and y_tile >= 0 and 128y_tile < h and x_tile >= 0 and 4096x_tile < w and 0 <= y < h and 128y_tile <= y <= 128y_tile + 127 and 0 <= x < w and 4096x_tile <= x <= 4096x_tile + 4095 }"
child:
  mark: "region 0 as optimized"
  child:
    mark: "loops y_tile: threads; x_tile"
    child:
      schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(y_tile)]; S1_1[y_tile, x_tile, y, x] -> [(y_tile)]; S2_2[y_tile, x_tile, y, x] -> [(y_tile)]; S3_3[y_tile, x_tile, y, x] -> [(y_tile)] }, { S0_0[y_tile, x_tile, y, x] -> [(x_tile)]; S1_1[y_tile, x_tile, y, x] -> [(x_tile)]; S2_2[y_tile, x_tile, y, x] -> [(x_tile)]; S3_3[y_tile, x_tile, y, x] -> [(x_tile)] }]"
      permutable: 1
      coincident: [ 1, 1 ]
      child:
        mark: "local across_tile[8][4112]: float"
        child:
          mark: "loops y"
          child:
            schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(y)]; S1_1[y_tile, x_tile, y, x] -> [(y + 4)]; S2_2[y_tile, x_tile, y, x] -> [(y + 4)]; S3_3[y_tile, x_tile, y, x] -> [(y + 4)] }]"
            child:
              mark: "loops x: vector, trips 4096"
              child:
                schedule: "[h, w] -> [{ S0_0[y_tile, x_tile, y, x] -> [(x)]; S1_1[y_tile, x_tile, y, x] -> [(x)]; S2_2[y_tile, x_tile, y, x] -> [(x)]; S3_3[y_tile, x_tile, y, x] -> [(x)] }]"
                coincident: [ 1 ]
                child:
                  mark: "local blurred_tile: float; sharp_tile: float"
                  child:
                    sequence:
                    - filter: "{ S0_0[y_tile, x_tile, y, x] }"
                      child:
                        mark: "accesses 5: { S0_0[y_tile, x_tile, y, x] -> across_tile[y - 8*floor((y)/8), -4096*x_tile + x] }"
                        child: leaf
                    - filter: "{ S1_1[y_tile, x_tile, y, x] }"
                      child:
                        mark: "accesses 0: { S1_1[y_tile, x_tile, y, x] -> across_tile[y - 8*floor((y)/8), -4096*x_tile + x] }; 1: { S1_1[y_tile, x_tile, y, x] -> across_tile[y - 8*floor((y + 1)/8) + 1, -4096*x_tile + x] }; 2: { S1_1[y_tile, x_tile, y, x] -> across_tile[y - 8*floor((y + 2)/8) + 2, -4096*x_tile + x] }; 3: { S1_1[y_tile, x_tile, y, x] -> across_tile[y - 8*floor((y + 3)/8) + 3, -4096*x_tile + x] }; 4: { S1_1[y_tile, x_tile, y, x] -> across_tile[y - 8*floor((y + 4)/8) + 4, -4096*x_tile + x] }; 5: { S1_1[y_tile, x_tile, y, x] -> blurred_tile[] }"
                        child: leaf
                    - filter: "{ S2_2[y_tile, x_tile, y, x] }"
                      child:
                        mark: "accesses 2: { S2_2[y_tile, x_tile, y, x] -> blurred_tile[] }; 3: { S2_2[y_tile, x_tile, y, x] -> sharp_tile[] }"
                        child: leaf
                    - filter: "{ S3_3[y_tile, x_tile, y, x] }"
                      child:
                        mark: "accesses 0: { S3_3[y_tile, x_tile, y, x] -> sharp_tile[] }; 1: { S3_3[y_tile, x_tile, y, x] -> sharp_tile[] }"
                        child: leaf
