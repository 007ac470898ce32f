// Adds two numbers, least significant bit first, on the falling edge. Two states.
module adder (input clock, input clear, input a, input b, output sum);
    reg carry;
    assign sum = a ^ b ^ carry;
    always @(negedge clock)
        if (clear) carry <= 0;
        else carry <= a & b | carry & (a ^ b);
endmodule
