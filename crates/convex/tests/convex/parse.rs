//! Text is read as a person means it, or refused with the cause.

use std::fmt::Write;

use rankwise_convex::{Array, Expr, Function, Parser, Shape, Verdict, atoms};

fn parser() -> Parser {
    let mut parser = Parser::default();
    parser.declare("v, w:vec(3), S:sym(2)").unwrap();
    let shape = Shape { rows: 2, columns: 3 };
    parser.data("A", Array::from_fn(shape, |i, j| (3 * i + j) as f64)).unwrap();
    parser
}

fn read(text: &str) -> Expr {
    parser().expression(text).unwrap()
}

fn conditions(text: &str) -> String {
    Vec::from_iter(parser().constraints(text).unwrap().iter().map(ToString::to_string)).join(", ")
}

#[test]
fn operators_bind_as_in_mathematics() {
    let (x, y) = (Expr::scalar("x"), Expr::scalar("y"));
    assert_eq!(read("-x^2"), -x.pow(2.0));
    assert_eq!(read("x^-y^2"), x.pow(-y.pow(2.0)));
    assert_eq!(read("x - y - 1"), &x - &y - 1.0);
    assert_eq!(read("x/y/2*x"), &x / &y / 2.0 * &x);
    assert_eq!(read("1 + 2*exp(x)^2"), 1.0 + 2.0 * atoms::exp(&x).pow(2.0));
}

#[test]
fn constants_have_their_values() {
    let cases = [
        ("2^3^2", 512.0),
        ("-2^2", -4.0),
        ("1.5e3 + .5 + 2. + 1E−1", 1502.6),
        ("cos(pi) + ln(e)", 0.0),
        ("A[1, 2] + A[0][1] + A[-1, 0]", 9.0),
        ("sum(A[:, 1:]) + sum(A[1])", 24.0),
        ("(A @ A')[0, 1]", 14.0),
        ("[1, 2] @ [[1, 2], [3, 4]] @ [1, 1]", 17.0),
        ("norm([3, -4], inf) + norm(A[0], 1)", 7.0),
        ("||3 - 5| - 4|", 2.0),
    ];
    for (text, value) in cases {
        let found = read(text).constant_value().unwrap().values()[0];
        assert!((found - value).abs() < 1e-12, "{text} is {found}");
    }
}

#[test]
fn other_spellings_are_read_as_meant() {
    let pairs = [
        ("x**2", "x^2"),
        ("ln(x) + Exp(y) + np.log(y)", "log(x) + exp(y) + log(y)"),
        ("−x – y", "-x - y"),
        ("2x + 3(x + 1)(y + 1)", "2*x + 3*(x + 1)*(y + 1)"),
        ("x log(x) + 2 x^2 y", "x*log(x) + 2*x^2*y"),
        ("x² + y⁻¹²", "x^2 + y^-12"),
        ("2|x| + |x - |y||", "2*abs(x) + abs(x - abs(y))"),
        ("||v|| + ‖v‖_1 + ||v - w||_2^2", "norm2(v) + norm1(v) + norm2(v - w)^2"),
        ("2×x·y ÷ 3", "2*x*y/3"),
        ("√x + √(1 + x²)", "sqrt(x) + sqrt(1 + x^2)"),
        ("e^x + 2e^-x + π", "exp(x) + 2*exp(-x) + pi"),
        ("v.T @ w + v^T*w + vᵀw", "v' @ w + v' @ w + v' @ w"),
        ("A*v", "A @ v"),
        ("v.*w./v.^2", "v*w/v^2"),
        ("huber(x, M=2) + norm(v, \"fro\")", "huber(x, 2) + norm2(v)"),
        ("\u{feff} x\u{a0}+\n y ", "x + y"),
    ];
    for (typed, plain) in pairs {
        assert_eq!(read(typed), read(plain), "{typed}");
    }
}

#[test]
fn what_is_written_reads_back() {
    for text in
        ["-(x + y)^2/(2*x) - sqrt(x)^3", "x^(1/3)*pi - -y", "(A @ v)[1] + S[0, 1]", "v' @ w"]
    {
        let written = read(text).to_string().replace("[[0, 1, 2], [3, 4, 5]]", "A");
        assert_eq!(read(&written), read(text), "{written}");
    }
}

#[test]
fn conditions_are_read_as_meant() {
    let pairs = [
        ("", ""),
        ("x > 0, 0 < y <= 2,", "x > 0, y > 0, y <= 2"),
        ("x ≥ 0 and y ≤ x; x + y = 1", "x >= 0, x >= y, x + y == 1"),
        ("x, y > 0", "x > 0, y > 0"),
        ("x in (0, 1], y ∈ [-1, ∞)", "x > 0, x <= 1, y >= -1"),
        ("-inf < x < 3", "x < 3"),
        ("max(x, y) < 1 && |x| < 2", "max(x, y) < 1, abs(x) < 2"),
        ("S >> 0, S ⪰ 0", "S >> 0, S >>= 0"),
    ];
    for (typed, plain) in pairs {
        assert_eq!(conditions(typed), plain, "{typed}");
    }
}

#[test]
fn a_point_gives_each_name_its_value() {
    let point = parser().point("x=1.5, v = [1, 2, -1/2]").unwrap();
    assert_eq!((point["x"].values(), point["v"].values()), (&[1.5][..], &[1.0, 2.0, -0.5][..]));
}

#[test]
fn faults_name_their_place_and_cause() {
    let expressions = [
        "",
        "x +",
        "x + * y",
        "(x + 1",
        "x + 1)",
        "2 3",
        "1,5*x",
        "x = 2",
        "x # y",
        "x\u{1b}[0m",
        "\\frac{1}{x}",
        "1e999*x",
        "1e-999*x",
        "1/2x",
        "e^2x",
        "sqr(x)",
        "logsumexpo(x)",
        "frobnicate(x)",
        "x(x + 1)",
        "sin x",
        "exp(x, y)",
        "exp()",
        "sum(v, axis=0)",
        "X^2 + x",
        "x + inf",
        "v + S",
        "A @ A",
        "v[3]",
        "v[0.5]",
        "x[0]",
        "[1 2]",
        "[[1, 2], [3]]",
        "|x",
    ];
    let conditions = [
        "x",
        "x > 0 y",
        "x != 0",
        "0 < x > 1",
        "x < 0 or x > 1",
        "x > inf",
        "0 < x, y, z < 1",
        "v >> 0",
        "x in 0",
    ];
    let mut text = String::new();
    let mut record =
        |input: &str, error: rankwise_core::Error| writeln!(text, "{input:?}\n{error}\n").unwrap();
    expressions.iter().for_each(|it| record(it, parser().expression(it).unwrap_err()));
    conditions.iter().for_each(|it| record(it, parser().constraints(it).unwrap_err()));
    for it in ["x", "x:mat(2)", "x:vec(1.5)", "x:vec(0)", "x:sym(99999)", "v:vec(2)"] {
        record(it, parser().declare(it).unwrap_err());
    }
    for it in ["x", "x = y", "x = 1, x = 2", "x = log(-1)"] {
        record(it, parser().point(it).unwrap_err());
    }
    record("my data", parser().data("my data", 1.0).unwrap_err());
    let long = format!("{} $ {}", "x + ".repeat(50), "y + ".repeat(50));
    record("a long line", parser().expression(&long).unwrap_err());
    insta::assert_snapshot!(text);
}

#[test]
fn doubtful_readings_come_with_a_warning() {
    let warnings = |expression, conditions| {
        let mut parser = parser();
        parser.function(expression, conditions).unwrap();
        parser.warnings().join("\n")
    };
    assert_eq!(warnings("e^x + y", "x > 0, 0 < y < 1"), "");
    assert!(warnings("x^3", "y > 0").contains("y is in the conditions but not"));
    assert!(warnings("x^2 + xy + y^2", "").contains("xy is read as one variable"));
    assert!(warnings("d^2 + e^2", "").contains("e is read as 2.718"));
    assert!(warnings("x*y", "0 < x, y < 1").contains("read as two conditions"));
    assert!(warnings("sum(S^2)", "").contains("entry by entry"));
}

#[test]
fn e_is_a_variable_if_it_is_declared_or_bounded() {
    let names = |function: Function| {
        Vec::from_iter(function.variables().list().iter().map(|it| it.name.to_string()))
    };
    assert_eq!(names(Function::parse("e^3 + x", "x < e").unwrap()), ["x"]);
    assert_eq!(names(Function::parse("e^3 + x", "e > 0").unwrap()), ["e", "x"]);
    let mut parser = Parser::default();
    parser.declare("e, X:scalar").unwrap();
    assert_eq!(names(parser.function("e^x + X", "").unwrap()), ["e", "x", "X"]);
}

#[test]
fn nesting_is_checked_up_to_the_limit_and_refused_past_it_on_a_small_stack() {
    let work = || {
        for (open, close) in [
            ("(", ")"),
            ("exp(", ")"),
            ("-", ""),
            ("[", "][0]"),
            ("x^", ""),
            ("|", "|"),
            ("", "*x"),
        ] {
            let nested = |depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
            let error = Function::parse(&nested(50_000), "").unwrap_err().to_string();
            assert!(error.contains("nested more than 200 deep"), "{error}");
            let depth = if open == "[" { 99 } else { 199 };
            let check = Function::parse(&nested(depth), "").unwrap().check().unwrap();
            assert!(check.proof().len() < 300);
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_sum_of_100_000_terms_has_a_short_proof() {
    let terms = Vec::from_iter((0..100_000).map(|i| format!("exp(x{i})")));
    let check = Function::parse(&terms.join(" + "), "").unwrap().check().unwrap();
    assert_eq!((check.verdict, check.proof().len()), (Verdict::Convex, 4));
}
