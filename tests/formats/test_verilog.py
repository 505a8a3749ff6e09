import pytest

from gatesim.evaluate import node_values, output_values
from gatesim.model.flatten import flatten
from gatesim.support.errors import GatesimError, GatesimWarning
from tests.formats.helpers import read
from tests.support import all_rows, oracle, oracle_table

HEAD = "module m(input a, b, c, output y);\n"
HALF = (
    "module half(input [1:0] v, output s, output k); xor (s, v[0], v[1]); assign k = &v; endmodule"
)


def module(folder, body, after=""):
    return read(folder, "m.v", f"{HEAD}{body}\nendmodule\n{after}")


def column(netlist):
    return "".join(str(bit) for (bit,) in oracle_table(netlist))


@pytest.mark.parametrize(
    ("body", "bits"),
    [
        ("assign y = (-1*a + -1*b + 1) >= 0;", "11111111"),
        ("assign y = a + b > c;", "00101000"),
        ("assign y = (a ? 2 : -1) + (b ? 1 : 0) >= 0;", "00111111"),
        ("wire [1:0] s = a + b + c; assign y = s[1];", "00010111"),
        ("assign y = ~a == 0;", "00000000"),
        ("wire \\p//q ; assign \\p//q = a; /* ; */ assign y = \\p//q ;", "00001111"),
        ("wire [1:0] v = {a, b}; assign \\v[0] = c, y = \\v[0] & v[0];", "00010001"),
        ('(* src = "a *) b" *) nand #(1, 2) (y, ~a, 1\'b1);', "00001111"),
        ("specify (a => y) = 1; endspecify supply1 up; and (y, up, c);", "01010101"),
        ("assign y = 8'hca >> {a, b, c};", "01010011"),
        ("assign y = 8'hca >> {a, 1'b1, c};", "01011111"),
        ("assign t = 6 >> {a, a}; assign y = 6 >> {t, b};", "00110011"),
        ("wire d; wire [2:0] v = {c, 1'hx, d}; assign y = v[2];", "01010101"),
        ("wire [3:0] v = 4'b1x0x; assign y = v[3] & ~v[1] & a;", "00001111"),
        ("assign\N{NO-BREAK SPACE}y = a;", "00001111"),
        ("assign #1ns y = a;", "00001111"),
        ("wire [2:0] v = a ? '1 : '0; assign y = &v;", "00001111"),
        ("assign y = {a, b, '1} == '1;", "00000011"),
        ("wire #2.5e-1 t = b; buf #10ps (y, t);", "00110011"),
        ('(* info = "a,\\\nb" *) wire t; (* keep = "yes" *) xor (y, a, b);', "00111100"),
        ("logic one = 1; assign y = one & c;", "01010101"),
        ("wire logic t = a & b; assign y = t;", "00000011"),
        ("half h(a & b, y);", "00000011"),
        ("half h(a + 2'd1, , y);", "00000000"),
        ("half h(.k(y), .s(), .v({a, ~c}));", "00001010"),
        ("assign y = ~~a & !!{b, 1'b0};", "00000011"),
        ("wire [1:0] v = {a, b}; assign y = !|v[1:0] ? ~~~(c ^ !!a) : - -c; // !!", "10010101"),
        ("half h(.v({a, b}), .s(y), /* no k */\n);", "00111100"),
        ("reg y; wire [1:0] v = {a, b}; always @(v[c]) y = v[c];", "00100111"),
        ("assign #5000000000 y = 4294967296 > a && 3_000_000_000 > -1 && b;", "00110011"),
        ("assign y = a ? 40'd 5000000000 == 5000000000 : 'h1_0000_0000 < 2;", "00001111"),
        ("`resetall assign y = a;", "00001111"),
        ("buf (y, a); // synthesis translate_off\n@ /* synopsys translate_on */", "00001111"),
        ("reg y; always @* for (int i = 400; i >= 0; i--) y = a;", "00001111"),
        ("reg y; always @* for (int i = 0; i / 64 < 6; i++) y = a;", "00001111"),
        (
            "reg y; always @* for (int i = 0; i >= 0; i++) if (i > 400) break; else y = a;",
            "00001111",
        ),
        ("wire [2*1-1:0] w; half h({b, c}, w); assign y = ^w;", "01100110"),
    ],
)
def test_corner(tmp_path, body, bits):
    assert column(module(tmp_path, body, HALF if "half" in body else "")) == bits


@pytest.mark.parametrize(
    ("expression", "weights"),
    [
        ("a & b | a & c | b & c", (1, 1, 1)),
        ("a & (b | c)", (2, 1, 1)),
        ("~(a | ~b) && !c", (-1, 1, -1)),
        ("{a, b, c} == 3'b101", (1, -1, 1)),
        ("{a, b, c} > 4", (4, 2, 1)),
        ("a ? b | c : b & c", (1, 1, 1)),
    ],
)
def test_a_threshold_function_is_one_perceptron(tmp_path, expression, weights):
    (gate,) = module(tmp_path, f"assign y = {expression};").parts
    assert gate.perceptron.weights == weights


def test_a_wide_threshold_function_is_one_perceptron(tmp_path):
    text = "module m(input e, input [99:0] v, output y); assign y = e & |v; endmodule"
    (gate,) = read(tmp_path, "m.v", text).parts
    assert gate.perceptron.rule == ((100,) + (1,) * 100, 101)


def test_statements_of_one_form_do_not_share_their_wires(tmp_path):
    body = "assign p = a ^ a;\nassign q = a ^ b;\nassign r = q ^ c;\nassign y = r ^ p;"
    assert column(module(tmp_path, body)) == "01101001"


def test_deep_expressions_do_not_recurse(tmp_path):
    chain = "(" * 3001 + "a" + " ^ b) & ~c" * 3001
    wiring = flatten(module(tmp_path, f"assign y = {chain};"))
    for a, b, c in all_rows(3):
        assert output_values(wiring, node_values(wiring, [a, b, c])) == [(a ^ b) & ~c]


@pytest.mark.parametrize(
    ("body", "bits"), [("half h(a + b, y);", "00111111"), ("half h(~a, , y);", "11110000")]
)
def test_an_input_port_sizes_its_expression_as_an_assignment_does(tmp_path, body, bits):
    with pytest.warns(GatesimWarning, match="line 2 is worked out in the 2 bits of its port"):
        assert column(module(tmp_path, body, HALF)) == bits


def test_ends_may_have_labels_and_a_test_bench_parameters(tmp_path):
    text = (
        "module tb #(parameter N = (2)) (); m u(); endmodule : tb\n"
        "module m(input c, output reg q);\n"
        "always @(posedge c) begin : flip q <= ~q; end : flip endmodule : m"
    )
    with pytest.warns(GatesimWarning, match="left out 'tb'"):
        assert read(tmp_path, "m.sv", text).is_clocked


def test_the_top_is_the_module_that_no_other_uses(tmp_path):
    text = f"`timescale 1ns / 1ps\n{HALF}\n{HEAD}half h({{a, b}}, y); endmodule"
    assert read(tmp_path, "x.v", text).name == "m"
    text = f"{HALF}\n{HEAD}buf (y, a); endmodule"
    with pytest.warns(GatesimWarning, match="using 'half'"):
        assert oracle(read(tmp_path, "half.v", text), [1, 1]) == [0, 1]
    with pytest.raises(GatesimError, match="could be the top"):
        read(tmp_path, "x.v", text)


@pytest.mark.parametrize(
    ("body", "words", "advice"),
    [
        ("always @* y = a;", "'y' is a wire", "'output reg y'"),
        ("always @(posedge a) y <= b;", "'y' is a wire", "'output reg y'"),
        ("reg y; always @(a or c) y = a & b;", "reads b, which its sensitivity list", "always @*"),
        ("reg y; always @(a | b) y = a & b;", "reads a, b, which", "always @*"),
        ("reg y; wire [1:0] v = {a, b}; always @(v[0]) y = ^v;", "reads v, which", "always @*"),
        ("reg y; always @* if (a) y = b;", "y keeps its value when a is 0", "'else'"),
        ("reg y; always @* if (a) y <= b; else y <= y;", "y keeps its value when a is 0", "'else'"),
        ("reg y; always @* y = a ? b : y;", "y keeps its value when a is 0", "'else'"),
        ("reg y; always_latch if (a | b) y = c;", "when a is 0 and b is 0", "posedge"),
        ("reg y; always @* if (a & b) y = c;", "keeps its value, for example when", "'else'"),
        ("reg t, y; always @* begin if (a) t = b; y = t; t = c; end", "t keeps its", "'t = 0;'"),
        ("assign y = a; assign y = b;", "'y' has two drivers", "one block or one assign"),
        ("reg y; always @* y = a; always @* y = b;", "'y' has two drivers", "one block"),
        ("reg y; assign y = a; always @(posedge b) y <= c;", "'y' has two drivers", "one block"),
        ("assign a = b, y = a;", "'a' is an input", "output"),
        ("wire t; assign y = a & t;", "nothing drives 't'", "assign t = "),
        ("wire [1:0] v; assign v[0] = a, y = ^v;", "nothing drives 'v[1]'", "assign v[1] = "),
        ("assign y = a & d;", "'d' is not declared", "'wire d;'"),
        ("wire carry = a; assign y = cary;", "'cary' is not declared", "did you mean 'carry'?"),
        ("reg y; always @* begin y <= 0; y = a; end", "both = and <=", "for a register"),
        ("reg y; always y = a;", "waits for no signal", "always @*"),
        ("reg y; always @(posedge a or b) y <= c;", "mixes edges", "posedge or negedge"),
        ("reg y; always @(posedge a, posedge b) y <= c;", "several clocks", "if (rst)"),
        ("reg y; always @(posedge a, negedge b) if (b) y <= 0; else y <= c;", "negedge b", "(!b)"),
        ("reg [1:0] i; reg y; always @* for (i = 0; i < 4; i++) y = a;", "never ends", "integer"),
        ("reg y; always @* for (int i = 0; i < 4; i--) y = a;", "does not end", "its step"),
        ("reg y; reg [31:0] i; always @* for (i = 3; i >= 0; i--) y = a;", "not end", "signed"),
        ("reg y; always @* begin y = 0; while (a) y = ~y; end", "may run more than", "constant"),
        ("if (a) assign y = b;", "'a' is no constant", "inside 'always'"),
        ("wire [3:0] v = 0; assign y = ^v[a:0];", "'a' is no constant", "+:"),
        ("wire [3:0] v = 0; assign y = ^v[0:1];", "is reversed", "order"),
        ("assign y = a[1];", "'a' is not a vector", "wire [3:0] a"),
        ("wire t; wire [1:0] t;", "declared in two ways", "remove"),
        ("assign y = a === 1'bx;", "comparison with x", "casez"),
        ("assign y = {a, b} == 2'b1?;", "comparison with x or z", "==?"),
        ("logic t = a & b; assign y = t;", "must be a constant", "assign"),
        ("reg t; initial t = a; assign y = t;", "must be a constant", "assign"),
        ("reg t = 0; assign t = a, y = t;", "has a start value", "only"),
        ("wire [1:0] v = 0; and (y, v, a);", "one bit", "assign"),
        ("assign y = 1\N{RIGHT SINGLE QUOTATION MARK}b0;", "not ASCII", "retype"),
        ("assign y = a ~& b;", "expected", "~(a & b)"),
        ("assign y = a == 1'b1?b:c;", "digit", "put a space"),
        ("assign y = 1`b0;", "`b0", "apostrophe"),
        ("assign y = N'b0;", "expected", "size must be digits"),
        ("assign y = ^{2{a}, b};", "expected", "braces of its own"),
        ("Always @* y = a;", "", "lower case"),
        ("reg y; always @* if (a) y = b; elseif (b) y = c;", "expected", "'else if'"),
        ("reg y; always @* assign y = a;", "'assign' or 'force' in a block", "leave that word"),
        ("assign y <= a;", "expected", "'assign y = "),
        ("wire v [1:0]; assign v = {a, b}, y = v;", "logic", "makes an array"),
        ("function f(input v); f <= v; endfunction assign y = f(a);", "too late", "use ="),
        ("assign y = a", "expected ';'", "ends with ';'"),
        ("m again(a, b, c, y);", "uses itself", "copy"),
        ("assign y = a ? b : 1'bz;", "tri-state", "multiplexer"),
        ("bufif0 (y, a, b);", "'bufif0'", "multiplexer"),
        ("wand t;", "'wand'", "one driver"),
        ("reg y; initial #1 y = 0;", "test bench", "posedge"),
        ("assign y = $random;", "'$random'", "plain"),
        ("NAND2X1 g(.A(a), .B(b), .Y(y));", "unknown module 'NAND2X1'", "yosys -p"),
    ],
)
def test_a_mistake_gets_its_line_its_cause_and_its_mend(tmp_path, body, words, advice):
    with pytest.raises(GatesimError) as caught:
        module(tmp_path, body)
    assert words in caught.value.message
    assert advice in caught.value.help
    assert caught.value.location.line == 2


@pytest.mark.parametrize("body", ["and (t, a, b); not (y, t);", "assign t = a; assign y = t;"])
@pytest.mark.parametrize(
    ("before", "is_refused"),
    [
        ("`default_nettype none\n", True),
        ("`default_nettype wire `default_nettype none\n", True),
        ("// `default_nettype none\n", False),
        ("`default_nettype none `resetall\n", False),
        ("`default_nettype none `default_nettype wire\n", False),
    ],
)
def test_nets_must_be_declared_under_nettype_none(tmp_path, before, is_refused, body):
    declared = read(tmp_path, "m.v", f"{before}{HEAD}wire t; {body} endmodule")
    text = f"{before}{HEAD}{body} endmodule\n`default_nettype wire"
    if is_refused:
        with pytest.raises(GatesimError, match="'t' is not declared"):
            read(tmp_path, "m.v", text)
    else:
        assert column(read(tmp_path, "m.v", text)) == column(declared)


BENCH = """module tb; reg a, b; wire y; g dut(a, b, y);
  initial begin a = 0; #1 $display("endmodule // %b", y); forever #5 a = ~a; end
endmodule
"""
NAND = "module g(input a, input b, output y); nand (y, a, b); endmodule\n"


@pytest.mark.filterwarnings("ignore:several modules")
@pytest.mark.parametrize("text", [NAND + BENCH, BENCH + NAND, f"{HALF} " + BENCH + NAND])
def test_a_test_bench_is_left_out(tmp_path, text):
    with pytest.warns(GatesimWarning, match="left out 'tb'"):
        assert column(read(tmp_path, "x.v", text)) == "1110"


def test_the_advice_on_a_loop_is_in_verilog(tmp_path):
    with pytest.raises(GatesimError, match=r"(?s)form a loop.*always @\(posedge clk\)"):
        flatten(module(tmp_path, "nor (y, a, t), (t, b, y);"))


def test_brackets_are_not_put_round_a_macro(tmp_path):
    with pytest.raises(GatesimError, match="expected expression"):
        module(tmp_path, "`define T a & b\nassign y = ~~`T;")


def test_mistakes_in_a_module_that_is_not_used_do_no_harm(tmp_path):
    bench = 'module tb; reg a; m u(a, a, a); initial $monitor("%b %b", typo); endmodule'
    with pytest.warns(GatesimWarning, match="left out 'tb'"):
        assert column(module(tmp_path, "not (y, a);", bench)) == "11110000"


def test_an_instance_in_a_block_is_explained(tmp_path):
    with pytest.raises(GatesimError, match="a block cannot hold a module"):
        module(tmp_path, "always @* begin half h(a, y, t); end", HALF)


def test_a_widened_operand_of_a_port_is_noted(tmp_path):
    with pytest.warns(GatesimWarning, match="worked out in the 2 bits of its port"):
        module(tmp_path, "half h(c ? a | ~b : a, y);", HALF)


def test_any_time_scale_will_do(tmp_path):
    for scale in ("5ns / 1ps", "1ps / 1ns"):
        assert read(tmp_path, "m.v", f"`timescale {scale}\n{NAND}").inputs == ("a", "b")


def test_a_wire_needs_a_driver_only_if_an_output_depends_on_it(tmp_path):
    inner = "module p(input u, input [1:0] spare, input v, output w); or (w, u, v); endmodule"
    assert column(module(tmp_path, "p i(.u(a), .v(b), .w(y));", inner)) == "00111111"
    with pytest.warns(GatesimWarning, match="nothing drives 't', which is taken as 0"):
        assert column(module(tmp_path, "wire t; p i(a, t, b, y);", inner)) == "00111111"
    with pytest.raises(GatesimError, match="input 'v' of 'p' is not connected"):
        module(tmp_path, "p i(.u(a), .w(y));", inner)
    with pytest.raises(GatesimError, match="nothing drives 't'"):
        module(tmp_path, "wire t; p i(a, b, t, y);", inner)


def test_a_decimal_label_that_was_meant_as_binary_is_noted(tmp_path):
    body = "reg y; always @* case ({a, b}) 01, 10: y = 1; default: y = 0; endcase"
    with pytest.warns(GatesimWarning, match="10 on line 2 is decimal and never matches"):
        assert column(module(tmp_path, body)) == "00110000"


@pytest.mark.parametrize("write", ["r[0] <= c;", "if (c) r[b] = a;", "if (c) r[b] <= r[a];"])
def test_blocks_that_race_for_an_array_are_two_drivers(tmp_path, write):
    text = f"""module m(input k, a, b, c, output y); reg r [0:1]; assign y = r[a];
        always @(posedge k) if (a) r[b] <= c;
        always @(posedge k) {write}
        endmodule"""
    with pytest.raises(GatesimError, match="two drivers"):
        read(tmp_path, "m.v", text)
