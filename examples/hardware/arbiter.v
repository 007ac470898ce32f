// Grants one of three requests, round robin. The reset is asynchronous and active low.
// Three states.
module arbiter (input clk, input rst_n, input [2:0] request, output [2:0] grant);
    reg [2:0] favoured;
    wire [5:0] twice = {request, request};
    wire [5:0] winner = twice & ~(twice - favoured);
    assign grant = winner[5:3] | winner[2:0];
    always @(posedge clk or negedge rst_n)
        if (!rst_n) favoured <= 3'b001;
        else if (grant != 0) favoured <= {grant[1:0], grant[2]};
endmodule
