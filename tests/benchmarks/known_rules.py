"""The rules from which known_truth.py makes claims. Each holds for every filling of its slots."""

import sympy
from sympy import Rational, oo

import symign as si

SPACE, DISCRETE = si.Space("M"), si.Space("S", discrete=True)
FAMILIES = ("normal", "exponential", "poisson", "bernoulli", "uniform", "cauchy", "laplace")
RANGES = [(-oo, oo), (-oo, oo), (0, oo), (-oo, 0), (-1, 1), (1, oo), (-3, 2), (Rational(-1, 10), 5)]
NAMES = {
    **{name: getattr(sympy, name) for name in sympy.__all__ if len(name) > 1 and name != "root"},
    **{name: getattr(si, name) for name in ("Mass", "Mean", "Deviation", "Entropy", "KL", "Renyi", "Limit")},
    **{name: si.Parameter(name, 0, oo) for name in "ab"},
    **{name: SPACE.density(name) for name in ("p", "q", "eta")},
    **{name: SPACE.density(name, mass=1) for name in "rsw"},
    "c": si.Parameter("c"),
    "u": si.Parameter("u", 0, 1),
    "v": si.Parameter("v", -oo, 0),
    "n": si.Parameter("n", 0, oo, closed="left", integer=True),
    "m": si.Parameter("m", 1, oo, closed="left", integer=True),
    "t": sympy.Symbol("t", real=True),
    **{name: sympy.Symbol(name, integer=True) for name in "kl"},
    "f": SPACE.function("f"),
    "g": SPACE.function("g", positive=True),
    "total": SPACE.integral,
    **{name: getattr(si.families, name) for name in FAMILIES},
    **{name: DISCRETE.density(name, mass=1) for name in ("table", "other")},
    "counts": DISCRETE.density("counts"),
    "h": si.Parameter("h", 0, oo, closed="left"),
    "z": si.Parameter("z", 0, 1, closed=True),
    "d": sympy.IndexedBase("d", real=True),
    "E": sympy.E,
    "S": sympy.S,
    "F1": sympy.Function("F"),
    "str": str,
}
NAMES["above"], NAMES["below"] = si.Parameter("B", NAMES["a"], oo), si.Parameter("A", 0, NAMES["a"])
NAMES["j"] = si.Parameter("j", 0, NAMES["m"], closed=True, integer=True)
KINDS = {
    **dict.fromkeys("AB", "real"),
    **dict.fromkeys("PQ", "positive"),
    **dict.fromkeys("KL", "constant"),
    **dict.fromkeys("GH", "plain positive"),
    **dict.fromkeys("FJ", "function"),
    **dict.fromkeys("DT", "density"),
    "U": "unit",
    "N": "count",
    "C": "plain real",
    "V": "plain unit",
    **{name: name for name in ("tiny", "huge", "big", "spot", "root")},
}
# For each kind, its leaves and its branches.
FILLINGS = {
    "real": (
        ["x", "y", "x", "c", "v", "x - K", "K*y"],
        ["A + B", "A*B", "A - P", "A/P", "log(P)", "sin(A)", "atan(A)", "-P", "A**3", "Abs(A) - K"],
    ),
    "positive": (
        ["a", "b", "-v", "u", "a + K", "1 + x**2"],
        ["P + Q", "P*Q", "P/Q", "sqrt(P)", "exp(x)", "A**2 + K", "log(1 + P)", "1 - U", "Abs(A) + P", "P**K"],
    ),
    "unit": (["u", "1 - u", "u/2", "u**2"], ["P/(P + Q)", "1/(1 + P)", "exp(-a)", "sqrt(U)", "1 - U"]),
    "constant": (["1", "2", "3", "5", "1/2", "1/3", "3/2", "2/3", "7/4"], []),
    "count": (["1", "2", "3", "4"], []),
    "plain positive": (["a", "b", "K", "K", "a + K", "K*b", "u", "1/a", "-v"], []),
    "plain real": (["c", "x", "K", "-K", "v", "c - K"], []),
    "plain unit": (["u", "1 - u", "1/3", "3/4", "1/2", "u/2", "1/(1 + a)"], []),
    "function": (["f", "g", "log(p)", "f + K"], ["F*J", "F + J", "K*F", "f**2", "log(p/q)"]),
    "density": (["p", "q", "eta", "r", "s"], ["K*p", "p + q", "g*q", "a*r", "sqrt(p*q)"]),
    "tiny": ([f"{lead}/10**{power}" for lead in (1, 3) for power in (3, 6, 12, 20, 20, 40)], []),
    "huge": ([f"{lead}*10**{power}" for lead in (1, 7) for power in (3, 6, 12, 20, 40)], []),
    "big": (["37", "64", "150", "777", "1234", "9973", "30011"], []),
    "spot": (
        ["17/7", "13/97", "355/113", "4321/10", "98765/7", "1/7919", "3*10**11/7"],
        ["K*sqrt(2)", "K*pi", "exp(K)", "log(5 + K)", "K*sqrt(7)/1000", "1000*K + sqrt(3)"],
    ),
    "root": (
        ["a - spot", "a/spot - 1", "log(a/spot)", "a**2 - spot", "sqrt(a) - spot", "1/a - spot"],
        [
            "a**3 + a - spot",
            "a + log(a) - spot",
            "a*log(1 + a) - spot",
            "a + atan(a) - spot",
            "a**2 + a - spot",
        ],
    ),
}
OUTER = ["hole"] * 6 + ["hole + B", "hole*B", "hole/Q", "hole**2", "atan(hole)", "Abs(hole)"]

ALGEBRA = """
(A + B)**2 = A**2 + 2*A*B + B**2
A**3 - B**3 = (A - B)*(A**2 + A*B + B**2)
A/P + B/Q = (A*Q + B*P)/(P*Q)
1/U + 1/(1 - U) = 1/(U*(1 - U))
log(P*Q) = log(P) + log(Q)
log(P/Q) = log(P) - log(Q)
log(P**2) = 2*log(P)
log(P**A) = A*log(P)
log(P**2*Q**2)/2 = log(P*Q)
log(U/(1 - U)) = -log(1/U - 1)
log(1 + exp(C)) = C + log(1 + exp(-C))
sqrt(expand(P**2)) = P
sqrt(expand((P + Q)**2)) = P + Q
sqrt(expand((A - B)**2)) = Abs(A - B)
sqrt(expand((1 - U)**2)) = 1 - U
sqrt(P**2*Q + P**2) = P*sqrt(Q + 1)
sqrt(P/Q) = sqrt(P*Q)/Q
1/(sqrt(P + 1) + sqrt(P)) = sqrt(P + 1) - sqrt(P)
sqrt(P + Q + 2*sqrt(P*Q)) = sqrt(P) + sqrt(Q)
sqrt(P + Q - 2*sqrt(P*Q)) = Abs(sqrt(P) - sqrt(Q))
(P**2)**C = P**(2*C)
(P*Q)**C = P**C*Q**C
P**(C + K) = P**K*exp(C*log(P))
Abs(A*P + A) = Abs(A)*(P + 1)
Abs(P + Q) = Abs(P) + Abs(Q)
Abs(U - 1) = 1 - U
Abs(log(U)) = -log(U)
Max(A, B) = (A + B + Abs(A - B))/2
Min(A, B) + Max(A, B) = A + B
Min(U, sqrt(U)) = U
gamma(P + 1) = P*gamma(P)
gamma(2*G) = 2**(2*G - 1)*gamma(G)*gamma(G + 1/2)/sqrt(pi)
gamma(U)*gamma(1 - U) = pi/sin(pi*U)
loggamma(P + 1) = loggamma(P) + log(P)
digamma(P + 1) = digamma(P) + 1/P
digamma(1 - U) - digamma(U) = pi*cos(pi*U)/sin(pi*U)
beta(G + 1, H) = beta(G, H)*G/(G + H)
binomial(n + N, N) = factorial(n + N)/(factorial(n)*factorial(N))
sin(A + B) = sin(A)*cos(B) + cos(A)*sin(B)
cos(2*A) = 1 - 2*sin(A)**2
sin(3*A) = 3*sin(A) - 4*sin(A)**3
sqrt(1 - cos(A)**2) = Abs(sin(A))
sqrt(1 - sin(U)**2) = cos(U)
tan(U/2) = sin(U)/(1 + cos(U))
asin(sin(U)) = U
acos(cos(3*U)) = 3*U
atan(tan(U)) = U
atan(P) + atan(1/P) = pi/2
atan(U) + atan(V) = atan((U + V)/(1 - U*V))
acos(1 - 2*U**2) = 2*asin(U)
asinh(A) = log(A + sqrt(A**2 + 1))
acosh(1 + 2*P**2) = 2*asinh(P)
atanh(U) = log((1 + U)/(1 - U))/2
tanh(C) = 1 - 2/(exp(2*C) + 1)
cosh(2*C) = 1 + 2*sinh(C)**2
erf(C) + erfc(C) = 1
floor(x) + floor(x + 1/2) = floor(2*x)
"""

INEQUALITIES = """
2*A*B <= A**2 + B**2
sqrt(P*Q) <= (P + Q)/2
2 <= P + 1/P
log(P) <= P - 1
1 - 1/P <= log(P)
P/(1 + P) < log(1 + P)
1 + A <= exp(A)
sin(P) < P
atan(P) < P
tanh(G) < G
1 - A**2/2 <= cos(A)
Abs(A + B) <= Abs(A) + Abs(B)
sqrt(P + Q) < sqrt(P) + sqrt(Q)
U**2 < U
U*(1 - U) <= 1/4
U < -log(1 - U)
P**V*Q**(1 - V) <= V*P + (1 - V)*Q
1 + m*P <= (1 + P)**m
(1 + P)**V < 1 + V*P
2*(U - V)**2 <= U*log(U/V) + (1 - U)*log((1 - U)/(1 - V))
-U*log(U) - (1 - U)*log(1 - U) <= log(2)
digamma(P) < log(P)
1/G < polygamma(1, G)
gamma(G + 1/2)**2 < gamma(G)*gamma(G + 1)
A < A + P*Q
Min(P, Q) <= 2*P*Q/(P + Q)
"""

INTEGRALS = """
Integral(t**(G - 1)*exp(-H*t), (t, 0, oo)) = gamma(G)/H**G
Integral(t**N*exp(-G*t), (t, 0, oo)) = factorial(N)/G**(N + 1)
Integral(t**(G - 1)*(1 - t)**(H - 1), (t, 0, 1)) = gamma(G)*gamma(H)/gamma(G + H)
Integral(t**(G - 1)/(1 + t)**(G + H), (t, 0, oo)) = gamma(G)*gamma(H)/gamma(G + H)
Integral(exp(-G*t**2 + C*t), (t, -oo, oo)) = sqrt(pi/G)*exp(C**2/(4*G))
Integral(t**2*exp(-G*(t - C)**2), (t, -oo, oo)) = sqrt(pi/G)*(C**2 + 1/(2*G))
Integral(exp(-G*t**K), (t, 0, oo)) = gamma(1 + 1/K)/G**(1/K)
Integral(exp(-G*t)*log(t), (t, 0, oo)) = -(EulerGamma + log(G))/G
Integral(t**(G - 1)*log(t)**N, (t, 0, 1)) = (-1)**N*factorial(N)/G**(N + 1)
Integral(1/(G**2 + (t - C)**2), (t, -oo, oo)) = pi/G
Integral(1/(v**2 + K*t**2), (t, 0, oo)) = -pi/(2*v*sqrt(K))
Integral(exp(-G*t)*cos(C*t), (t, 0, oo)) = G/(G**2 + C**2)
Integral(t*exp(-G*Abs(t - C)), (t, -oo, oo)) = 2*C/G
Integral(Abs(t), (t, 0, C)) = C*Abs(C)/2
Integral(t**N, (t, C, G)) = (G**(N + 1) - C**(N + 1))/(N + 1)
Integral(1/t, (t, G, H)) = log(H/G)
Integral(t**(-G - 1), (t, H, oo)) = H**(-G)/G
Integral(sin(t)**2, (t, 0, C)) = C/2 - sin(2*C)/4
Integral(1/(1 + V*cos(t)), (t, 0, 2*pi)) = 2*pi/sqrt(1 - V**2)
Integral(exp(-t**2), (t, 0, C)) = sqrt(pi)*erf(C)/2
Integral(t**(V - 1)/(1 + t), (t, 0, oo)) = pi/sin(pi*V)
"""

SUMS = """
Sum(V**k, (k, N, oo)) = V**N/(1 - V)
Sum(k*V**k, (k, 0, oo)) = V/(1 - V)**2
Sum((-V)**k, (k, 0, n)) = (1 - (-V)**(n + 1))/(1 + V)
Sum(C**k/factorial(k), (k, 0, oo)) = exp(C)
Sum(k**2*G**k/factorial(k), (k, 0, oo)) = G*(G + 1)*exp(G)
Sum(C**(2*k)/factorial(2*k), (k, 0, oo)) = cosh(C)
Sum(V**k/k, (k, 1, oo)) = -log(1 - V)
Sum(C*k + G, (k, 1, m)) = C*m*(m + 1)/2 + G*m
Sum(k**2 + K*k**3, (k, 0, n)) = n*(n + 1)*(2*n + 1)/6 + K*n**2*(n + 1)**2/4
Sum(binomial(n, k)*G**k*H**(n - k), (k, 0, n)) = (G + H)**n
Sum(k*binomial(m, k)*V**k*(1 - V)**(m - k), (k, 0, m)) = m*V
Sum(1/((k + G)*(k + G + 1)), (k, 0, n)) = 1/G - 1/(n + G + 1)
Sum(1/(k + G)**2, (k, 0, oo)) = polygamma(1, G)
Sum(gamma(k + G)*V**k/factorial(k), (k, 0, oo)) = gamma(G)/(1 - V)**G
Sum(exp(-G*k), (k, 1, oo)) = 1/(exp(G) - 1)
"""

LIMITS = """
Limit(sin(A*t)/t, t, 0) = A
Limit((P**t - Q**t)/t, t, 0) = log(P/Q)
Limit((1 + A/t)**(K*t), t, oo) = exp(A*K)
Limit((1 - cos(A*t))/t**2, t, 0) = A**2/2
Limit((exp(A*t) - 1 - A*t)/t**2, t, 0) = A**2/2
Limit(sqrt(t**2 + A*t) - t, t, oo) = A/2
Limit(sqrt(C**2*t**2 + 1)/t, t, oo) = Abs(C)
Limit((V*G**t + (1 - V)*H**t)**(1/t), t, 0) = G**V*H**(1 - V)
Limit((G**t + H**t)**(1/t), t, oo) = Max(G, H)
Limit((A*t**N + B)/(P*t**N + 1), t, oo) = A/P
Limit(gamma(t + G)/(gamma(t)*t**G), t, oo) = 1
Limit(gamma(K*t) - 1/(K*t), t, 0) = -EulerGamma
Limit(atan(P*t) + t**N*U**t, t, oo) = pi/2
Limit((t*G + (1 - t)*H - G**t*H**(1 - t))/(t*(1 - t)), t, 0) = G - H + H*log(H/G)
"""

ABSTRACT = """
Mass(G*D + T) = G*Mass(D) + Mass(T)
Mean(C*F + J, D) = C*Mean(F, D) + Mean(J, D)
Mean(F + C, D) = Mean(F, D) + C*Mass(D)
Mean(F + C, w) = Mean(F, w) + C
Mean((F - Mean(F, w))**2, w) = Mean(F**2, w) - Mean(F, w)**2
Mean(F, D + T) = Mean(F, D) + total(F*T)
Deviation(V, D, T) = Deviation(1 - V, T, D)
Deviation(V, G*D, G*T) = G*Deviation(V, D, T)
Deviation(V, r, s) = (1 - total(r**V*s**(1 - V)))/(V*(1 - V))
Deviation(1/2, D, T) = 2*total((sqrt(D) - sqrt(T))**2)
Deviation(2, D, T) = total((D - T)**2/T)/2
KL(D, T) = Mass(T) - Mass(D) - Entropy(D) - Mean(log(T), D)
KL(r, s) = Mean(log(r/s), r)
KL(G*D, D) = Mass(D)*(1 - G + G*log(G))
Entropy(G*D) = G*Entropy(D) - G*log(G)*Mass(D)
Entropy(G*r) = G*Entropy(r) - G*log(G)
0 <= Deviation(V, D, T)
0 <= Mean(log(r/s), r)
Entropy(r) <= -Mean(log(s), r)
Mean(F, w)**2 <= Mean(F**2, w)
Mean(log(g), w) <= log(Mean(g, w))
total(D**V*T**(1 - V)) <= Mass(D)**V*Mass(T)**(1 - V)
Entropy(D) + Entropy(T) <= 2*Entropy((D + T)/2)
0 < Mean(g, D)
"""
