"""Claims that are true or false by construction, and that look alike at nearly every point and digit.

In a line, `{one|other}` is `one` in the true claim and `other` in the false one, for every filling of the
slots. `where X = ...` names a part, and `if` adds an assumption.
`~` is a proportion in c, and `≈` a rounding. The slots are those of known_rules.py: `root` is a formula
in `a` that passes through 0 once, at an awkward place.
"""

BRANCHES = """
sqrt(expand((a - spot)**2)) = {Abs(a - spot)|a - spot}
sqrt(expand(root**2)) = {Abs(root)|root}
sqrt(expand(root**2)) = {Abs(root)|-root}
log(expand(root**2)) = 2*log({Abs(root)|root})
log(expand(X*Y)) = log(X) + log(Y) where X = a + {tiny|-tiny} where Y = a + {2*tiny|-2*tiny}
sqrt(expand(X*P)) = sqrt(X)*sqrt(P) where X = {huge + a|huge - a}
(X**2)**(3/2) = X**3 where X = {huge + a|huge - a}
(X**4)**(1/4) = X where X = log(huge) + {log(1 + a)|log(a)}
(X**2)**G = exp(2*G*log(X)) where X = 1 + {c**2|c}/huge
atan(u) + atan(X) = atan((u + X)/(1 - u*X)) where X = {1/(1 + a)|a}/huge
2*atan(X) = atan(2*X/(1 - X**2)) where X = {1 - tiny|1 + tiny}*u
2*atan(X) = asin(2*X/(1 + X**2)) where X = {1 - tiny|1 + tiny}/(1 + root**2)
atan(X) + atan(1/X) = pi/2 where X = root**2 {+|-} tiny
asin(sin(X)) = X where X = pi/2*{(1 - tiny)|(1 + tiny)}*exp(-root**2)
acos(cos(X)) = X where X = {u|log(1 + a)}/K/3
atan(tan(X)) = X where X = {atan(c)|asinh(c)/40}
acosh(cosh(X)) = X where X = huge + {a|c}
asin(2*X*sqrt(1 - X**2)) = 2*asin(X) where X = u*{(1 - tiny)|(1 + tiny)}/sqrt(2)
sqrt(1 - sin(X)**2) = cos(X) where X = u*(pi/2 {-|+} tiny)
LambertW(X*exp(X)) = X where X = root**2 - 1 {+|-} tiny
sqrt(X + 2*sqrt(X - 1)) + sqrt(X - 2*sqrt(X - 1)) = 2 where X = 1 + u*(1 {-|+} tiny)
loggamma(X) = log(gamma(X)) where X = a {+|-} tiny
"""

WINDOWS = """
0 <= expand(root**2) {+|-} tiny
Abs(X) = X where X = expand(root**2) {+|-} tiny
Max(X, 0) = X where X = cosh(root/(1 + root**2)) - 1 {+|-} tiny
sqrt(X)**2*sqrt(X) = Abs(X)**(3/2) where X = root**2 {+|-} tiny
{1|2}*exp(-huge*root**2) <= 1
{1|2}*exp(-huge*expand(root**2)) <= 1 + u
{1|3}/(1 + huge*root**2) < 2 + sin(b)/2
tanh(huge*root + 1) - tanh(huge*root - 1) <= {2|1}
log(X) <= X - 1 {+|-} tiny where X = a/spot
X - X**2/2 <= log(1 + X) {+|-} tiny where X = root**2
a*exp(-a/spot) <= spot/E*(1 {+|-} tiny)
u**G*(1 - u) <= G**G/(G + 1)**(G + 1)*(1 {+|-} tiny)
2*a*b*spot <= (a**2 + b**2*spot**2)*(1 {+|-} tiny)
0 <= root**2 + (b - K)**2 {+|-} tiny
0 <= (a - spot)**2 + huge*(b - K*a)**2 {+|-} tiny
a*b*h <= (a**3 + b**3 + h**3)*(1/3 {+|-} tiny)
(2 {-|+} tiny)*(u - 1/2)**2 <= u*log(2*u) + (1 - u)*log(2 - 2*u)
sin(a) + cos(a) <= sqrt(2) {+|-} tiny
Sum(X**k, (k, 0, oo)) = 1/(1 - X) where X = (1 {-|+} tiny)/(1 + root**2)
Integral(exp(-X*t), (t, 0, oo)) = 1/X where X = root**2 {+|-} tiny
Integral(Abs(t - X), (t, 0, 1)) = X**2 - X + 1/2 where X = (1 {-|+} tiny)/(1 + root**2)
Integral(1/(1 + t**t), (t, 0, 1))/(1 + huge*root**2) <= {1|1/2}
Limit(X**t, t, oo) = 0 where X = (1 {-|+} tiny)*exp(-root**2)
floor(X) = 0 where X = (1 {-|+} tiny)/(1 + root**2)
(A + 1)**2 + {0|1}*exp(-huge*root**2) = A**2 + 2*A + 1
"""

POINTS = """
0 { <= | < } expand(root**2)
0 < root**2 + {tiny|0}
0 < Abs(root) + {tiny|0}
0 < sqrt(Abs(root)) + {tiny|0}
1 + X { <= | < } exp(X) where X = a/spot - 1
log(X) { <= | < } X - 1 where X = a*spot
2*sqrt(a*b*spot) { <= | < } a + b*spot
exp(-root**2) < 1 + {tiny|0}
0 < root**4 + (b - spot)**2 + {tiny|0}
sin(a/spot) { <= | < } 1
sign(X) = 1 where X = root**2 + {tiny|0}
Limit(exp(-t*X), t, oo) = 0 where X = root**2 + {tiny|0}
Limit((X*t + 1)/(X*t + 2), t, oo) = 1 where X = root**2 + {tiny|0}
Integral(X*exp(-X*t), (t, 0, oo)) = 1 where X = root**2 + {tiny|0}
Integral(sin(X*t)/t, (t, 0, oo)) = pi/2 where X = (a - K)**2 + {tiny|0}
Piecewise((1, X > 0), (2, True)) = 1 where X = root**2 + {tiny|0}
X*exp(c) ~ exp(c + G) where X = {b + tiny|b - spot}
X*(1 + c**2) ~ 1 + c**2 where X = expand((b - spot)**2) + {tiny|0}
exp(-c**2) ~ X*exp(-c**2) where X = {1 + b|log(b/spot)}
Limit(X**t, t, oo) = 0 where X = {u|z}
Limit(X**(1/t), t, oo) = 1 where X = {a|h}*K
Sum(X*(1 - X)**k, (k, 0, oo)) = 1 where X = {u|z}
Integral(X*exp(-X*t), (t, 0, oo)) = 1 where X = {a|h}*G
Integral(X/(X**2 + t**2), (t, 0, oo)) = pi/2 where X = {a|h}
X**2 < X where X = {u|z}
sin(X) < X where X = {a|h}*G
floor(X) = 0 where X = {u|z}
"""

INTEGERS = """
0 < expand(X**2) where X = m - big - {1/2|0}
0 <= expand((m - big)*(m - big - {1|2}))
Mod(m, big) <= big - {1|2}
Mod(m**2 - m, 2) + floor(m/big)*{0|1} = 0
floor(m/(m + 1) + {0|1}/big) = 0
Sum(1/k, (k, 1, m)) <= {1 + log(m)|10 + K}
Sum(1/k**2, (k, 1, m)) < pi**2/6 - {0|1}/big
Sum(Min(k, {m|big}), (k, 1, m)) = m*(m + 1)/2
(1 + 1/m)**m < E - {0|tiny}
(1 + 1/big)**m <= {exp(m/big)|1 + m**3}
m**N <= {factorial(N)*big**N|big}*exp(m/big**{1|2})
Integral(cos(m*t)*{sin|cos}(big*t), (t, -pi, pi)) = 0
binomial(m, big) <= {2**m|m}
sin(m) < 1 - {0|1}/10**N
sin(pi*m/(2*big)) { <= | < } 1
Sum(d[k], (k, 1, m))**2 <= {m|big}*Sum(d[k]**2, (k, 1, m))
Sum(exp(-d[k]**2), (k, 1, m)) <= {m|big}
{0|tiny} <= Product(1/(2 + sin(d[k])), (k, 1, m))
"""

FAR = """
log(a) <= {a|huge}
log(log(a + 3)) <= {a + 1|10*K}
log(a) <= a**(1/big)*big/{2|3}
a*exp(-a/huge) <= huge/{2|3}
-huge < {a*log(a)|log(a)}
atan(P*a) < pi/2 - {0|tiny}*exp(-1/a)
a**2 {-|+} a**3/huge/huge <= a**2 + 1
a*b/(a + b) <= {Min(a, b)|huge}
asinh(a) <= {a|big}
digamma(a) <= {log(a)|big}
loggamma(a + 1) <= {(a + 1)*log(a + 1)|big*(a + 1)}
-log(u) <= {1/u|big}
-log(1 - u) <= {u/(1 - u)|big}
-log(1 - u/(1 + a)) <= {u/(1 - u)|big}
log(1 + Min(a, b)) <= {a|big}
Integral(1/(t + exp(-t**2)), (t, 0, a)) <= {2*a|5*N}
Integral(exp(-t**2)/(1 + t**t), (t, 0, a)) <= {a|a - a**2/huge}
Min(log(1 + a), {a|big}) = log(1 + a)
"""

DIGITS = """
Integral(t**(G - 1)*exp(-t), (t, 0, oo)) = gamma(G)*(1 + {0|tiny})
Integral(1/(1 + t**t), (t, 0, 1))*(1 + {0|tiny}) = 1 - Integral(t**t/(1 + t**t), (t, 0, 1))
Integral(t/(exp(t) - 1), (t, 0, oo)) = pi**2/(6 + {0|tiny})
Integral(log(sin(t)), (t, 0, pi)) = -pi*log(2 + {0|tiny})
Integral(exp(-t**2), (t, -X, X)) = sqrt(pi) where X = {oo|big}
Integral(t**N*exp(-t), (t, 0, {oo|big})) = factorial(N)
Integral(1/cosh(t), (t, 0, {oo|20*N})) = pi/2
Sum(1/factorial(k), (k, 0, {oo|30*N})) = E
Sum(1/(k**2*2**k), (k, 1, oo)) = pi**2/12 - log(2)**2/(2 + {0|tiny})
Sum(exp(-k**2/N), (k, -oo, oo)) = sqrt(pi*N)*{Sum(exp(-pi**2*N*k**2), (k, -oo, oo))|1}
tanh(a + big) = 1 - {2/(exp(2*a + 2*big) + 1)|0}
erf(big) = 1 - {erfc(big)|0}
sqrt(huge**2 + P) - huge = P/{(sqrt(huge**2 + P) + huge)|(2*huge)}
cosh(a + big)**2 - sinh(a + big)**2 = {1|0}
loggamma(a + huge + 1) - loggamma(a + huge) = log({a|0} + huge)
(exp(tiny*a) - 1)/tiny = {2*exp(tiny*a/2)*sinh(tiny*a/2)/tiny|a}
(1 - cos(tiny*c))/tiny**2 = {2*sin(tiny*c/2)**2/tiny**2|c**2/2}
atan(huge + a + 1) - atan(huge + a) = atan(1/({1|0} + (huge + a)*(huge + a + 1)))
exp(-big*(1 + a)) = exp(-big)*exp(-big*a*(1 + {0|tiny}))
Limit((exp(t*P) - 1)/t, t, 0) = P*(1 + {0|tiny})
Limit(t**(-{tiny|0})*log(t)/(1 + log(t)), t, oo) = 0
Limit(t**tiny/log(t), t, oo) = {oo|0}
exp(pi*sqrt(163)) { < | = } 640320**3 + 744
exp(-c**2*(1 + {0|tiny}) + G) ~ exp(-c**2)
1/2 + N {-|+} tiny ≈ str(N)
1/8 {-|+} exp(-big) ≈ "0.12"
Integral(exp(-t**2), (t, 0, big))/sqrt(pi)/4 ≈ {"0.12"|"0.13"}
log(spot + 2) ≈ rounded(log(spot + 2), 5*N, {0|1})
Integral(t**K*exp(-t), (t, 0, oo)) ≈ rounded(gamma(K + 1), 6*N, {0|-1})
2 + {tiny|1}/(1 + huge*root**2) ≈ "2.0"
"""

INFINITIES = """
Integral(t**(-X), (t, 1, oo)) = oo where X = u*(1 {-|+} tiny)
Integral(t**(-1 - tiny), (t, 1, oo)) = {1/tiny|oo}
Integral(t**(-X), (t, 0, 1)) = 1/(1 - X) where X = u*(1 {-|+} tiny)
Integral(1/(t - K)**2, (t, 0, 2*K)) = {oo|-2/K}
Integral(t/(1 + t**2)**{2|1}, (t, -oo, oo)) = 0
Integral({t|1/t}, (t, -G, G)) = 0
Integral(1/(t*log(t)**{1|2}), (t, 2, oo)) = oo
Integral(exp(-t**2 + {-tiny|tiny}*t**4), (t, 0, oo)) <= 1
Integral(exp(-t) + {0|tiny}/(1 + t), (t, 0, oo)) = 1
Integral(exp(-t)*cos(t) + exp(-huge*(t - big)**2)*{0|1}, (t, 0, oo)) = 1/2
Integral(cos(G*t)*exp(-{t|0}), (t, 0, oo)) = {1/(1 + G**2)|0}
Sum(k**(-X), (k, 1, oo)) = zeta(X) where X = 1 + a {+|-} tiny
Sum((-X)**k, (k, 0, oo)) = 1/(1 + X) where X = {u|z}
Sum(1/(k*log(k)**{1|2}), (k, 2, oo)) = oo
Sum(factorial(k)**{-1|1}*(-tiny)**k, (k, 0, oo)) <= 1
Sum(X**k/factorial(k), (k, 0, oo)) = {exp(X)|oo} where X = big
Limit(sin(t)/t**{1|0}, t, oo) = 0
Limit(Abs(t)**{2|1}/t, t, 0) = {0|1}
Limit(t*X, t, oo) = oo where X = a {+|-} tiny
Limit(exp(-1/t**{2|1}), t, 0) = 0
Limit(Integral(t*exp(-t*c), (c, 0, 1)), t, oo) = {1|0}
Limit(t*(1 + {1/2|1}*sin(t)), t, oo) = oo
KL(uniform(0, a + {b|0}), uniform(0, a + {0|b})) = oo
Deviation(2, exponential(a), exponential({2*a|2*a*u} + {b|0})) = oo
KL(cauchy(c, a), {normal|cauchy}(0, b)) = oo
"""

RANGES = """
0 < {above - a|above - a - tiny}
log(above - below) = log(above) + log(1 - below/{above|a})
Abs(above - X) = above - X where X = a*(1 + {0|tiny})
sqrt(expand((below - a)**2)) = {a - below|below - a}
below/above < 1 - {0|tiny}
below*above <= {above**2|a**2*huge}
Integral(1/t, (t, below, above)) <= {(above - below)/below|big}
Integral(exp((X - above)*t), (t, 0, oo)) = 1/(above - X) where X = a*(1 + {0|tiny})
Sum((below/X)**k, (k, 0, oo)) = X/(X - below) where X = a*(1 - {0|tiny})
binomial(m, j) = binomial(m, m - j) + {0|1}*floor(j/big)
j*(m - j) { <= | < } m**2/4
{0|1} <= j*(m - j) + Abs(m - big)
Sum(binomial(j, k), (k, 0, m)) = 2**{j|m}
Limit((below/X)**t, t, oo) = 0 where X = {above|a*(1 - tiny)}
"""

DERIVATIVES = """
Derivative(Abs(c)**3, c) = 3*c*{Abs(c)|c}
Derivative(sqrt((a - spot)**2 + K), a) <= 1 - {0|tiny}
Derivative(Integral(exp(-a*t**2), (t, 0, a)), a) = {exp(-a**3)|0} - Integral(t**2*exp(-a*t**2), (t, 0, a))
Derivative(Integral(sin(a*t)/t, (t, 0, oo)), a) = {0|1}
Derivative(a**a, a) = a**a*(log(a) + 1 + {0|tiny})
Derivative(loggamma(K*a), (a, 2)) = K**2*polygamma(1, K*a + {0|tiny})
Derivative(acos(cos(X)), u) = Derivative(X, u) where X = u*(pi {-|+} tiny)
Derivative(Max(a, X), a) = 1 where X = {-tiny|tiny}
Derivative(log(1 + exp(c)), (c, 2)) <= 1/4 {+|-} tiny
Derivative(F1(a)*F1(K*a), a) = Derivative(F1(a), a)*F1(K*a) + F1(a)*Derivative(F1(K*a), a)*{1|2}
Derivative(KL(normal(c, a), normal(0, b)), (c, 2)) = (1 + {0|tiny})/b**2
Derivative(Deviation(u, p, q), u) = Derivative(Deviation(1 - u, q, p), u)*{1|-1}
"""

MODELS = """
KL(normal(c, a), normal(0, G)) = log(G/a) + (a**2 + c**2)/(2*G**2) - 1/2 + {0|tiny}
KL(exponential(G), exponential(H)) = log(G/H) + H/G - 1 + {0|tiny}
KL(poisson(a), poisson(G)) = a*log(a/G) + (G - a)*(1 + {0|tiny})
0 { <= | < } KL(exponential(a), exponential(spot))
{0|tiny} <= KL(normal(c, a), normal(spot, K))
0 { <= | < } Deviation(V, poisson(a), poisson(spot))
0 <= Entropy({bernoulli(u)|normal(0, a + 1/5)})
Entropy(bernoulli(u*(1 - tiny))) <= log(2) {+|-} tiny
Entropy(exponential(a)) <= {1/a|big}
Deviation(2, exponential(a), exponential(X)) = (a**2/(X*(2*a - X)) - 1)/2 where X = 2*a*u*(1 {-|+} tiny)
Deviation(V, normal(c, K), normal(0, K)) = (1 - exp(-V*(1 - V)*c**2/(2*K**2 + {0|tiny})))/(V*(1 - V))
Deviation(1/2, normal(c, 1), normal(0, 1)) < 4 - {0|tiny}
KL(uniform(0, a), uniform(0, X)) = log(X/a) where X = a*(1 {+|-} tiny) + b
KL(bernoulli(u), bernoulli(1/2)) <= log(2) - {0|tiny}
KL(cauchy(c, a), cauchy(0, b)) = log(((a + b)**2 + c**2)/(4*a*b)) + {0|tiny}
KL(laplace(c, 1), laplace(0, 1)) = exp(-X) + X - 1 where X = {Abs(c)|c}
"""

SPACES = """
0 <= Entropy({table|w})
Mass({table|w}**2) <= 1
{table|w} <= 1
Entropy(table) <= {-Mean(log(other), table)|log(big)}
{0|1/big} <= Mass(table**2)
Mass(table*other) <= Mass(table)*{Mass(other)|1/big}
Mass(X*Y) <= Mass(X)*Mass(Y) where X = {counts|p} where Y = {table|q}
0 <= Mean(log(X/Y), X) where X = r where Y = {s|s*(1 + tiny)}
0 <= Mean(log(X/Y), X) where X = {r|p} where Y = s
KL(X, Y) = Mean(log(X/Y), X) where X = r*(1 + {0|tiny}) where Y = s
Mean(f + K, X) = Mean(f, X) + K where X = {w|eta}
Mean(f, X)**2 <= Mean(f**2, X) where X = w*(1 + {0|tiny})
(1/2 {-|+} 1/10**N)*total(Abs(r - s))**2 <= KL(r, s)
Deviation(1/2, r, s) <= {2|3/2}*KL(r, s)
Deviation(1/2, r, s) < 4 - {0|tiny}
KL(r, s) <= {2*Deviation(2, r, s)|big}
KL(r, s) <= {2*Deviation(2, r, s)|big*KL(s, r)}
0 { <= | < } KL(p, G*q)
0 { <= | < } Mean(f**2, w) - Mean(f, w)**2
Mass(p)**2 <= Mass(p**2/r) - {0|tiny}
Limit(Deviation(u, p, q), u, 1) = KL({p, q|q, p})
Renyi(V, r, s) <= KL(r, s)*{1|V}
"""

SEVERAL = """
{1|2}*exp(-huge*(root**2 + (b - spot)**2)) <= 1
{1|2}/(1 + huge*((a - spot)**2 + (b - K*a)**2 + (c + K)**2)) <= 1 + u
Max(X, 0) = X where X = (a - spot)**2 + (b - a**2)**2 {+|-} tiny
Abs(X) = X where X = expand((a - K*b + c)**2 + (b - 3)**2 + (c + 1/7)**2) {+|-} tiny
sign(X) = 1 where X = (a - K)**2 + (b - 17/7)**2 + {tiny|0}
Limit(exp(-t*X), t, oo) = 0 where X = (a - K)**2 + (c + 13/7)**2 + {tiny|0}
Piecewise((0, And(a > spot, a < spot*(1 {-|+} tiny), b > big)), (1, True)) = 1
Min(a/huge, b/huge, {tiny|2}) <= 1
a*b/(huge + a*b) + u <= {2|2 - tiny}
log(a)*log(b) <= {log(a)**2 + log(b)**2|huge + (a - b)**2}
0 { <= | < } a**4*b**2 + a**2*b**4*K**6 - 3*K**2*a**2*b**2 + 1
0 <= (a*b - spot)**2 + u**2 - {0|tiny}
X*exp(c) ~ exp(c) where X = (a - 3/7)**2 + (b - spot)**2 + {tiny|0}
Integral(Integral((c**2 - t**2)/(c**2 + t**2)**2, (t, 0, 1)), (c, 0, 1)) = {pi/4|0}
Product(1 - 1/k**{2|1}, (k, 2, oo)) = 1/2
0 < Product(k - {1/2|big}, (k, 1, m))**2
Sum(Sum(d[k]*d[l], (l, 1, m)), (k, 1, m)) <= {m|big}*Sum(d[k]**2, (k, 1, m))
Sum(k*d[k]**2, (k, 1, m)) <= {m|10*N}*Sum(d[k]**2, (k, 1, m))
"""

ASSUMED = """
Abs(c - spot) = c - spot if c > spot {+|-} tiny
sqrt(c**2) = c if Or(c > 1, {c > huge|c < -huge})
c < 1 if Rel(c**2, 1, {"<"|"<="})
a*b <= 1/4 {+|-} tiny if Eq(a + b, 1)
a + K*b <= sqrt(1 + K**2) {+|-} tiny if Eq(a**2 + b**2, 1)
c = K if Eq(c**{3|2}, K**{3|2})
Integral(exp(-c*t), (t, 0, oo)) = 1/c if c > {0|-tiny}
Integral(exp(-c*t), (t, 0, oo))*c = 1 if Rel(c, 0, {">"|">="})
Integral(t**c, (t, 0, 1)) = 1/(c + 1) if c > -1 {+|-} tiny
Sum(c**k, (k, 0, oo)) = 1/(1 - c) if c**2 < 1 {-|+} tiny
Limit(c**t, t, oo) = 0 if (c > 0) & Rel(c, 1, {"<"|"<="})
Integral(Abs(t - c), (t, 0, 1)) = 1/2 - c if c < {0|tiny}
Integral(Abs(c), (c, -1, 1)) = {1|0} if c > 0
Derivative(Abs(c), c) = 1 if c > {0|-tiny}
0 < (c - spot)**2 if Ne(c, spot + {0|tiny})
sin(pi*c) = 0 if Contains({c|2*c}, S.Integers)
log(X) <= 0 where X = a + b if a**2 + b**2 < 1/2 {-|+} tiny
exp(c) <= 1 + c + c**2 if c < {179|180}/100
KL(p, q) = Mean(log(p/q), p) if Eq(Mass(p), Mass(q)*(1 + {0|tiny}))
Mean(f, w) <= K if f < K {-|+} tiny
Sum(d[k]**2, (k, 1, m)) <= m if d[k]**2 < 1 + {0|tiny}
"""
