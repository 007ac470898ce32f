// Raises `found` on the last bit of each 1011, overlaps included. A shift register, so it has
// eight states where four are enough.
module detector (input clk, input rst, input din, output found);
    reg [2:0] history;
    assign found = {history, din} == 4'b1011;
    always @(posedge clk)
        if (rst) history <= 0;
        else history <= {history[1:0], din};
endmodule
