// Drives the detector with random bits and writes detector.vcd.
`timescale 1ns / 1ns
module bench;
    parameter CYCLES = 500;
    reg clk = 0, rst = 1, din = 0;
    wire found;
    integer cycle, seed = 1;

    detector dut (.clk(clk), .rst(rst), .din(din), .found(found));

    always #5 clk = !clk;

    initial begin
        $dumpfile("detector.vcd");
        $dumpvars(0, clk, rst, din, found);
        for (cycle = 1; cycle < CYCLES; cycle = cycle + 1) begin
            #10 rst = cycle % 50 == 0;
            din = $random(seed) < 0;
        end
        #10 $finish;
    end
endmodule
