// What courses commonly ask for. Each module is held to Yosys's netlist as a top of its own.

module ram (input clk, we, input [3:0] a, input [7:0] d, output reg [7:0] q, output [7:0] r);
  reg [7:0] mem [0:15];
  integer i;
  initial for (i = 0; i < 16; i = i + 1) mem[i] = i * 3;
  always @(posedge clk) begin
    if (we) mem[a] <= d;
    q <= mem[a];
  end
  assign r = mem[~a];
endmodule

module rom (input [1:0] a, output reg [6:0] q);
  reg [6:0] digits [3:0];
  initial begin digits[0] = 7'h3f; digits[1] = 6; digits[2] = 7'h5b; digits[3] = 7'h4f; end
  always @(a) q = digits[a];
endmodule

module registers (input clk, rst_n, we, input [1:0] wa, ra, input [3:0] d, output [3:0] q);
  reg [3:0] r [0:3];
  integer i;
  always @(negedge clk or negedge rst_n)
    if (!rst_n) for (i = 0; i < 4; i = i + 1) r[i] <= i;
    else if (we && wa != 0) r[wa] <= d;
  assign q = ra ? r[ra] : 0;
endmodule

module detector (input logic clk, reset, x, output logic y);
  typedef enum logic [1:0] {IDLE, ONE, FOUND} state_t;
  state_t state, next;
  always_ff @(posedge clk, posedge reset) if (reset) state <= IDLE; else state <= next;
  always_comb
    unique case (state)
      IDLE, FOUND: next = x ? ONE : IDLE;
      ONE: if (x) next = ONE; else next = FOUND;
      default: next = IDLE;
    endcase
  assign y = state == FOUND;
endmodule

module jk (input [2:0] key, input j, k, output reg q);
  always @(posedge key[0], posedge key[1], negedge key[2])
    if (~key[2]) q = 0;
    else if (key[1] == 1) q = 1;
    else case ({j, k}) 0: q = q; 1: q = 0; 2: q = 1; 3: q = ~q; endcase
endmodule

module loader (input clk, load, input [3:0] d, output reg [3:0] q, output reg unreset);
  always @(posedge clk or posedge load)
    if (load) q <= d;
    else if (clk) begin q <= q - 1; unreset <= ~unreset; end
endmodule

module divider (input clk, clear, output reg slow = 0);
  localparam integer TICKS = 50e6 / 1e7;
  integer count = 0;
  always @(posedge clk) begin
    count = count + 1;
    if (count == TICKS) begin count = 0; slow = ~slow; end
    if (clear) count = 0;
  end
endmodule

module digits (input [5:0] n, output reg [3:0] tens, ones, output [3:0] p, q);
  integer i;
  always @(n) begin
    {tens, ones} = 0;
    for (i = 5; i >= 0; i = i - 1) begin
      if (ones > 4) ones = ones + 3;
      {tens, ones} = {tens, ones, n[i]};
    end
  end
  assign p = n / 4'd10, q = n % 4'd10;
endmodule

module counters_shared (input clk, input [3:0] a, output reg [3:0] p, q, r);
  integer i;
  always @* for (i = 0; i < 4; i = i + 1) p[i] = a[3 - i];
  always @* begin q = 0; if (a[0]) for (i = 0; i < 4; i = i + 1) q[i] = ^(a >> i); end
  always @(posedge clk) begin r[0] <= a[0]; for (i = 1; i < 4; i = i + 1) r[i] <= r[i - 1]; end
endmodule

module one_hot (input [3:0] s, d, output reg y, t);
  always @* begin
    y <= 0;
    case (1'b1) s[0]: y <= d[0]; s[1]: y <= d[1]; s[2], s[3]: y <= t; endcase
    t <= ^d;
  end
endmodule

module adder (input a, b, c, output s, k);
  assign {k, s} = a + b + c;
endmodule

module ripple #(parameter N = 3) (input [N-1:0] a, b, output [N:0] s, t);
  generate
    for (genvar i = 0; i < N; i = i + 1) begin : stage
      wire into, out;
      if (i == 0) assign into = 0; else assign into = stage[i - 1].out;
      adder u (a[i], b[i], into, s[i], out);
    end
  endgenerate
  assign s[N] = stage[N - 1].out;
  wire [N-2:0] carries;
  adder row [N-1:0] (a, ~b, {carries, 1'b1}, t[N-1:0], {t[N], carries});
endmodule

module widths (input [3:0] a, output [2:0] p, q, output [4:0] r);
  ripple #(2) narrow (a[1:0], a[3:2], p, q);
  ripple wide (.a(a), .b(4'd5), .s(r), .t());
  defparam wide.N = 4;
endmodule

`define LARGER(a, b) ((a) > (b) ? (a) : (b))
module fields (input [7:0] word, input [1:0][2:0] pair, output [3:0] y);
  typedef struct packed {logic [2:0] high; logic pick; logic [3:0] low;} word_t;
  word_t w;
  assign w = word;
  assign y = `LARGER(`LARGER(w.low, w.high), pair[w.pick]);
endmodule

module dual_port_ram (input clk, wa, wb, input [1:0] a, b, input [2:0] d, e, output reg [2:0] y, z);
  reg [2:0] ram [0:3];
  always @(posedge clk) begin if (wa) ram[a] <= d; y <= ram[a]; end
  always @(posedge clk) if (wb) ram[b] <= e; else z <= ram[b];
endmodule
