// A Moore machine. Green lasts two cycles, and then until a pedestrian presses the button;
// amber lasts one cycle, and red three. Six states.
module traffic_light (input clk, input rst, input button, output red, output amber, output green);
    reg [2:0] phase;
    assign green = phase < 2;
    assign amber = phase == 2;
    assign red = phase > 2;
    always @(posedge clk)
        if (rst || phase == 5) phase <= 0;
        else if (phase != 1 || button) phase <= phase + 1;
endmodule
