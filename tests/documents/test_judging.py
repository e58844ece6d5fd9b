"""Small papers whose truth is known from theory."""

import pickle

import pytest

from symign.documents.plans.planning import plan
from symign.documents.verdicts.judging import judge
from symign.runtime.errors import InputError


@pytest.fixture
def check(tmp_path):
    def run(text, **options):
        path = tmp_path / "paper.tex"
        path.write_text(text, encoding="utf-8")
        return [judge(item, 30, 20) for item in pickle.loads(pickle.dumps(plan(path, **options)))]

    return run


def statuses(findings):
    return ["holds" if finding.verdict else str(finding.verdict.status) for finding in findings]


def test_each_link_is_judged_at_its_own_line(check):
    found = check(
        "\\begin{align}\ny &= (a+b)^2 \\\\\n&= a^2 + ab + b^2 \\\\\n&= a(a + b) + b^2\n\\end{align}"
    )
    assert statuses(found) == ["definition", "refuted", "holds"]
    assert [finding.line for finding in found] == [2, 3, 4]


def test_an_unreadable_side_is_bridged_only_to_confirm(check):
    assert statuses(check(r"\[ (x+1)^2 - 1 = \mystery{x} = x^2 + 2x \]")) == ["skipped", "holds"]
    assert statuses(check(r"\[ (x+1)^2 - 1 = \mystery{x} = x^2 + 3x \]")) == ["skipped", "skipped"]


@pytest.mark.parametrize(
    ("formula", "condition"),
    [
        (r"\ln \sigma^2 = 2 \ln \sigma", "0 < sigma"),
        (r"\int_0^\infty e^{-\lambda x} dx = \frac{1}{\lambda}", "0 < lambda"),
        (r"\sum_{k=0}^\infty r^k = \frac{1}{1-r}", "r < 1"),
        (r"\int_0^\infty e^{tx} e^{-\lambda x} dx = \frac{1}{\lambda - t}", "t < lambda"),
        (r"\log 8 + 1 = 4", "log is to base 2"),
    ],
)
def test_an_inferred_condition_is_shown(check, formula, condition):
    (finding,) = check(rf"\[ {formula} \]")
    assert finding.verdict and finding.inferred and condition in finding.verdict.conditions


def test_an_identity_of_all_reals_needs_no_condition(check):
    (finding,) = check(r"\[ (a - b)(a + b) = a^2 - b^2 \]")
    assert finding.verdict and not finding.inferred and not finding.verdict.conditions


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \int_0^1 x^2 dx = \frac{1}{2} \]",
        r"\[ \int_0^\infty x e^{-\lambda x} dx = \frac{1}{\lambda^3} \]",
        r"\[ (a - b)^2 = a^2 + 2ab + b^2 \]",
        r"\[ 0.25 \cdot 0.40 = 0.20 \]",
        r"\[ z = \ln \frac{a + b}{2} \le \frac{\ln a + \ln b}{2} \]",
        r"Let $f(x) = x^2$. \[ \int_0^1 f(x) dx = \frac12 \]",
        r"Let $X \sim \mathrm{Poisson}(\lambda)$. \[ E[X^2] = \lambda^2 \]",
        r"Let $X \sim \mathcal{N}(\mu, \sigma^2)$. \[ E[X^2] = \sigma^2 \]",
        r"\[ (a + b)^2 = a^2 + b^2 \]",
        r"Recall the identity \[ e^{a + b} = e^a + e^b \]",
        r"\[ \sum_{k=1}^n k = \frac{n(n-1)}{2} \]",
        r"Let $X \sim \mathrm{Gam}(a, b)$. Then \[ \mathrm{Var}(X) = \frac{a^2}{b^2} \]",
    ],
)
def test_errors_are_refuted(check, text):
    assert statuses(check(text))[-1] == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"\[ x^2 - 3x + 2 = 0 \]",
        r"\[ \frac{k}{\theta} = \frac{n - k}{1 - \theta} \]",
        r"\[ x^2 = 2x + 3 \]",
        r"\[ \int_0^1 c x^2 dx = 1 \]",
        r"\[ z = \frac{x - \mu}{\sigma} = \frac{x - 3}{2} \]",
        r"\[ z = (p + q)^2 - 2pq + p = p^2 + q^2 + 1 - q \]",
        r"Since $ab = 2$, \[ z = (a + b)^2 = a^2 + b^2 + 4 \]",
        r"\[ 0.33 \cdot 30 = 10.0 \]",
        r"\[ \frac{2}{3} = 0.66 \]",
        r"\[ z = \ln(1 + x) \approx x \]",
        r"It is tempting to write \[ z = (a + b)^2 = a^2 + b^2 \]",
        r"\[ n = n + 1 \]",
        r"\[ g(x) = 2x, \quad 0 < x < 1 \] \[ g(2) = 0 \]",
        r"\[ k(1 - t) = t(k + 2) \]",
        r"For $n = 1$ it is clear. \[ z = x^n + n = n x + 1 \]",
        r"\begin{itemize} \item $X \sim \mathrm{Bern}(p)$ \item Geometric: \[ E[X] = 1/p \] \end{itemize}",
        r"\[ \frac{dy}{dx} = 0 \]",
        r"\[ f(x) = x + 1 \] Now take \[ f(x) = x - 1 \]",
        r"\[ x^2 + 1 < 3x \]",
        r"\[ z = \sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 - n \bar{x}^2 \]",
    ],
)
def test_what_is_no_identity_is_neither_refuted_nor_confirmed(check, text):
    assert statuses(check(text))[-1] in ("definition", "skipped", "undecided")


def test_a_definition_may_follow_its_use(check):
    found = check(r"\[ \frac{x^2}{2\sigma^2} = \frac{\tau x^2}{2} \] where $\tau = 1/\sigma^2$.")
    assert statuses(found) == ["holds", "definition"]


def test_values_of_one_name_are_joined_within_an_exercise_only(check):
    first, second = r"\[ y = (x + 1)^2 \]", r"\[ y = x^2 + 2x + 1 \]"
    assert statuses(check(first + second)) == ["definition", "holds"]
    assert statuses(check(rf"\section{{Exercise 1}} {first} \section{{Exercise 2}} {second}")) == [
        "definition",
        "definition",
    ]


def test_a_label_in_brackets_is_no_argument(check):
    found = check(r"\[ l(A) = 1 \] \[ l(B) = 3 \] \[ \frac{l(A)}{l(A) + l(B)} = 0.25 \]")
    assert statuses(found)[-1] == "holds"


def test_either_parametrisation_may_be_meant(check):
    assert (
        statuses(check(r"Let $X \sim \mathrm{Gamma}(a, b)$. \[ E[X] = ab \] \[ E[X] = a/b \]"))[1:]
        == ["holds"] * 2
    )


def test_a_proportion_names_its_variable(check):
    (finding,) = check(r"\[ e^{-(x - m)^2/2} \sqrt{m} \propto e^{mx - x^2/2} \]")
    assert finding.verdict and "up to a factor that does not depend on x" in finding.verdict.conditions


def test_hints(check):
    assert statuses(check("% symign: claim\n\\[ x^2 = 2x + 3 \\]")) == ["refuted"]
    assert statuses(check("% symign: skip\n\\[ 1 + 1 = 3 \\] \\[ 1 + 1 = 3 \\]")) == ["skipped", "refuted"]
    assert statuses(check("% symign: define f(x) = x^2\n\\[ f(x) = x^3 \\] \\[ f(3) = 9 \\]")) == [
        "refuted",
        "holds",
    ]
    assert statuses(check("% symign: asume x > 0\n")) == ["undecided"]
    (finding,) = check(r"\[ \sqrt{s^2} = -s \]", assume=["s < 0"])
    assert finding.verdict and not finding.inferred
    with pytest.raises(InputError, match="cannot define"):
        check("", define=["x"])


def test_squares_and_later_names_are_defined(check):
    found = check(r"Let $n = 50 = m$ and $s^2 = a + b$. \[ \frac{s^4}{m} = \frac{(a + b)^2}{n} \]")
    assert statuses(found) == ["definition"] * 3 + ["holds"]


def test_a_prior_called_pi_leaves_the_number_alone(check):
    text = "% symign: density \\pi(\\theta)\n\\[ \\int_{-\\infty}^\\infty e^{-x^2/2} dx = \\sqrt{2\\pi} \\]"
    assert statuses(check(text)) == ["holds"]


def test_a_squared_name_may_get_a_new_value(check):
    found = check(r"\[ \tau^2 = \frac{5}{51} \] Next \[ \tau^2 = (5 + 51/5)^{-1} = \frac{5}{76} \]")
    assert statuses(found) == ["definition", "definition", "holds"]


def test_pi_may_be_a_probability(check):
    found = check(
        r"\[ y = -\log(1-\pi) = \log\left(1 + \frac{\pi}{2}\right) \] \[ z = \pi(1-\pi) = \frac14 \]"
    )
    assert "refuted" not in statuses(found)


def test_the_new_value_of_a_squared_name_is_the_one_carried(check):
    found = check(r"\[ \tau^2 = 4 \] Next \[ \tau^2 = 9 \] So \[ 2\tau^2 + 1 = 19 \]")
    assert statuses(found) == ["definition", "definition", "holds"]


def test_an_integral_after_its_condition_is_a_claim(check):
    found = check(r"For $a > 0$, \[ \int_0^\infty x e^{-ax}\,dx = \frac{1}{a} \]")
    assert statuses(found) == ["definition", "refuted"]


KERNEL = r"p(t|y) \propto t^y (1-t)^{n-y} t^{a-1} (1-t)^{b-1} \propto t^{a+y%s} (1-t)^{b+n-y-1}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (KERNEL % "-1", "holds"),
        (KERNEL % "-c", "undecided"),
        (r"\ln q(\mu) = -(\mu-m)^2 + \text{const} = 2m\mu - \mu^2 + \text{const}", "holds"),
        (r"p(k|\theta) \propto e^{-\theta} \theta^k / k! \propto e^{-\theta} \theta^k", "holds"),
        (r"\ell(\mu) \propto -(x-\mu)^2/2 - \ln 2 \propto -(x-\mu)^2", "undecided"),
        (r"p(\theta|y) \propto p(y|\theta) p(\theta)", "holds"),
    ],
)
def test_proportions_are_judged_in_the_variable_of_their_density(check, text, expected):
    assert statuses(check(rf"\[ {text} \]"))[-1] == expected


@pytest.mark.parametrize(
    "text", [KERNEL % "", r"\ln q(\mu) = -(\mu-m)^2 + \text{const} = m\mu - \mu^2 + \text{const}"]
)
def test_a_failed_proportion_is_refuted_only_when_it_is_claimed(check, text):
    assert "may be an error" in check(rf"\[ {text} \]")[-1].verdict.reason
    assert statuses(check(f"% symign: claim\n\\[ {text} \\]"))[-1] == "refuted"


@pytest.mark.parametrize(
    ("law", "expected"),
    [
        (r"\lambda|x \sim \mathrm{Gamma}(a + x, b + 1)", "holds"),
        (r"p(\lambda|x) = \mathrm{Gam}(\lambda; a + x, b + 1)", "holds"),
        (r"\lambda|x \sim \mathrm{Gamma}(a + x + 1, b + 1)", "definition"),
    ],
)
def test_a_posterior_is_compared_with_its_kernel(check, law, expected):
    kernel = r"\[ p(x, \lambda) \propto \lambda^{a-1} e^{-b\lambda} \lambda^x e^{-\lambda} \]"
    assert statuses(check(rf"{kernel} so \[ {law} \]")) == ["definition", expected]


def test_an_error_does_not_excuse_the_next(check):
    found = check(r"\[ (a+b)^2 = a^2 + b^2 \] Also \[ z = (a-b)^2 = a^2 - ab + b^2 \]")
    assert statuses(found) == ["refuted", "definition", "refuted"]


@pytest.mark.parametrize(
    ("left", "usual", "loose", "neither"),
    [
        (r"\ln x \cdot y", r"y \ln x", r"\ln x + \ln y", "xy"),
        (r"\sum_{k=1}^n k + 1", r"\frac{n^2+n+2}{2}", r"\frac{n(n+3)}{2}", r"\frac{n(n+5)}{2}"),
    ],
)
def test_a_loose_reading_excuses_but_does_not_confirm(check, left, usual, loose, neither):
    found = [statuses(check(rf"\[ z = {left} = {right} \]"))[-1] for right in (usual, loose, neither)]
    assert found == ["holds", "undecided", "refuted"]


def test_a_guess_whose_other_reading_fails_too_is_no_excuse(check):
    assert statuses(check(r"\[ \int_0^\infty x e^{-\gamma x} dx = 1/\gamma^3 \]")) == ["refuted"]
    assert statuses(check(r"\[ \frac{a}{2} = \gamma a \]")) == ["skipped"]


@pytest.mark.parametrize(
    "text",
    [
        r"$u = v = 1$ and again $u = v = 1$",
        r"\[ \int_A p(x) dx = 1 \]",
        r"\[ \sum_{x \in \mathcal{R}_1} p(x) = 1 \]",
        r"\[ \sum_{i \in A} x_i = \sum_{i \in B} x_i \]",
        r"Let $a = 0$. \begin{align} \text{moment} & b & a = 0 \end{align}",
        r"Let $q = 0.5$. Then $2q^2 < q + 1/4$.",
    ],
)
def test_what_was_not_checked_does_not_hold(check, text):
    assert not {"holds", "refuted"} & set(statuses(check(text)))


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \int_\Theta \frac{L(x|\theta)}{c(\boldsymbol{a})} d\theta"
        r" = \frac{1}{c(\boldsymbol{a})} \int_\Theta L(x|\theta) d\theta \]",
        r"\[ H(\mathbf{x}, \mathbf{y}) = H(\mathbf{x}) + H(\mathbf{y} | \mathbf{x}) \]",
        r"Let $f(x) = x^3$. \[ \partial^2 f/\partial x^2 = 6x \]",
        r"\renewcommand{\sum}{\DOTSI\slimits} \[ \sum_{k=1}^3 \mathopen{}\left(k\right) = 6 \]",
        r"\chapter{A} \[ \operatorname{\hyperref[r]{Ramp}}(x \mathrel{;} a) = ax \]"
        r"\chapter{B} \[ \operatorname{Ramp}(x; 2) = x + x \]",
    ],
)
def test_the_spellings_of_research_papers(check, text):
    assert statuses(check(text))[-1] == "holds"


def test_what_states_nothing_is_not_counted_as_unchecked(check):
    assert statuses(check(r"About $\approx 40\%$ of $x \in \mathcal{X}$.")) == ["definition"]


def test_a_definition_is_shown_as_a_function(check):
    (finding,) = check(r"\[ p(x) = e^{-x} \]")
    assert str(finding.verdict.claim.lhs) == "p(x)"


@pytest.mark.parametrize(
    ("density", "divergence"),
    [
        (r"a e^{-ax}", r"\ln(a/b) + b/a - 1"),
        (r"a x^{a-1}", r"\ln(a/b) + b/a - 1"),
        (r"e^{-(x-a)^2/2} / \sqrt{2\pi}", r"(a-b)^2/2"),
        (r"e^{-a} a^x / x!", r"a \ln(a/b) + b - a"),
        (r"a^x (1-a)^{1-x}", r"a \ln(a/b) + (1-a) \ln\frac{1-a}{1-b}"),
    ],
)
def test_a_density_of_the_paper_has_the_support_where_its_mass_is_one(check, density, divergence):
    text = rf"\[ p_a(x) = {density} \] \[ \mathrm{{KL}}(p_a \| p_b) = {divergence} %s \]"
    assert [statuses(check(text % slip))[-1] for slip in ("", "+ 1")] == ["holds", "refuted"]


def test_a_claim_that_cannot_be_checked_is_undecided(check):
    assert statuses(check("% symign: claim\n\\[ \\mystery{x} = x \\]")) == ["undecided"]
    assert statuses(check("% symign: claim\n\\[ y = x \\]")) == ["undecided"]


def test_each_link_has_the_label_of_its_row(check):
    found = check(r"\begin{align} y &= 2x \label{a} \\ &= x + x \nonumber \\ &= 3x \label{c} \end{align}")
    assert [finding.label for finding in found] == ["a", "c", "c"]


def test_an_approximation_with_wrong_digits_shows_the_right_ones(check):
    (finding,) = check(r"\[ \int_1^4 \frac{dx}{x} \approx 1.3876 \]")
    assert finding.verdict.status == "undecided" and "1.38629" in finding.verdict.reason


def test_an_indented_range_is_a_condition(check):
    found = check(r"\begin{align} y &= \sqrt{x^2} \\ & \quad 0 > x \\ &= -x \end{align}")
    assert statuses(found) == ["definition", "holds"]


def test_a_law_called_gamma_leaves_the_function_alone(check):
    found = check(r"\[ \operatorname{Gamma}(x; a, b, c) = a x + b c \] \[ \Gamma(a + 1) = a \Gamma(a) \]")
    assert statuses(found) == ["definition", "holds"]


def test_an_inline_formula_may_go_on_in_the_text(check):
    assert statuses(check(r"So $3/20 = 15$\% of them, and $3/20 = 25$\%.")) == ["holds", "refuted"]
    assert statuses(check(r"That is $4 \cdot 30 = 2$ hours. Then $2$ + $3 \cdot 4 = 14$.")) == ["skipped"] * 2


@pytest.mark.parametrize(
    "text",
    [
        r"Both have $\mathrm{sign}(a) = \mathrm{sign}(b)$.",
        r"\[ \mathbb{E}_p[\theta^2] = \mathbb{E}_q[\theta^2] \]",
        r"\[ \mathbb{E}_p[x^2] < \infty \]",
        r"Let $a < b_{\mathrm{first}} + c$. \[ a < b_{\mathrm{first}} + c \]",
    ],
)
def test_a_condition_does_not_hold_by_what_is_taken_for_granted(check, text):
    assert not {"holds", "refuted"} & set(statuses(check(text)))


@pytest.mark.parametrize(
    "text",
    [
        r"\[ p(\mu \mid y) \propto e^{-(y-\mu)^2} e^{-\mu^2} = e^{-2(\mu - y/2)^2} \]",
        r"\[ p(\theta \mid y) \propto \theta^y \theta^{a-1} (1-\theta) = \mathrm{Beta}(\theta; a + y, 2) \]",
        r"\[ F = \ln(3x) + C = \ln x + C \]",
        r"\[ p(y \mid m) \propto e^{-(y-m)^2} \propto e^{2ym - m^2} \]",
        r"It may be that $P(A) = 0$ and $P(B) = 1$. Here \[ P(A) = P(B) = 1/3 \]",
        r"\[ m \propto \rho r^3 \propto r \]",
        r"\[ y = a b \sin\theta = a \sin\theta b \]",
        r"\[ m = \int_0^\infty e^{-x^2} dx = E_{q(x)}[e^{-x^2} / q(x)] \]",
        r"\[ l = 1/a \]" + r"\[ 1 + 1 = 2 \]" * 7 + r"Add $b$ to the rate. \[ t = b l = b/(a + b) \]",
        r"\[ s = u \cdot v + v^2 = u \cdot v \]",
        r"\[ T^{0j} = 2 S^{0j} \]",
        r"\[ q = g^{\mu\nu} w = -g^{\nu\mu} w \]",
        r"\[ |\{\pi\}| = 1 \]",
        r"\[ 3\pi \equiv \pi \]",
        r"Define \[ \Phi^2(x) = \int_0^x t e^{-t} dt \]",
        r"\[ X \sim \mathrm{Poi}(m) \] \[ E(X) = m \ \mathrm{Var}(X) = m \]",
        r"\[ \ell(\theta) = \ln(e^{-\theta} \theta^y / y!) = y \ln\theta - \theta \]",
        r"\[ r := \frac{a}{b} = \frac{2b}{a} + 1 \]",
        r"One has $\tau = 1$. The other has $u = \tau = 0$.",
        r"\[ w(t) = \begin{cases} 0 & a \le t \le \alpha \\ (t - \alpha)(\beta - t) "
        r"& \alpha \le t \le \beta \\ 0 & \beta \le t \le b \end{cases} \]"
        r"\[ \int_a^b w(t) dt = (\beta - \alpha)^3/6 \]",
        r"Let $X \sim \mathrm{Bern}(p)$. \[ f = (X - p)^2 = X - 2Xp + p^2 \]",
        r"\[ t = n(n+1)/2 \propto n^2 \]",
        r"At low temperature \[ n = \frac{1}{e^{x} + 1} = e^{-x} \]",
        r"With $x \ll 1$, \[ f = \frac{x}{1-x} = x + x^2 \]",
        r"So \[ f = \frac{x}{1-x} = x + x^2 \] as long as $x$ is small.",
        r"\begin{align} f &= \frac{x}{1-x} \\ &= x + x^2 && \text{dropping the rest} \end{align}",
        r"Try $n = 2$. \[ \lim_{n \to \infty} \frac{1}{n + 1} = \frac{1}{n + 1} = 0 \]",
        r"\[ a \sim \mathrm{Gam}(2, 1) \] \[ a \mid y \sim \mathrm{Gam}(2 + 3, 2) = \mathrm{Gam}(5, 2) \]"
        r"\[ E(a) = 5/2 \]",
    ],
)
def test_a_customary_shorthand_is_no_error(check, text):
    assert "refuted" not in statuses(check(text))


@pytest.mark.parametrize(
    "text",
    [
        r"\[ p(\mu \mid y) \propto e^{-(y-\mu)^2} e^{-\mu^2} = e^{-(\mu - y/2)^2} \]",
        r"\[ F = \ln(3x^2) + C = \ln x + C \]",
        r"In the limit, \[ \lim_{n \to \infty} (1 + x/n)^n = e^{-x} \]",
    ],
)
def test_a_shorthand_does_not_excuse_another_error(check, text):
    assert statuses(check(text))[-1] == "refuted"


def test_the_order_of_a_derivative_may_come_before_its_variable(check):
    assert statuses(check(r"\[ \frac{d^2}{d^2 w} w^3 = 6 w \]")) == ["holds"]


def test_a_formula_that_sympy_chokes_on_costs_only_itself(check):
    found = check(r"\[ 1 + \left. \frac{d}{dt} P_Y(t) \right|_{t = y} = y \] \[ 1 + 2 = 3 \]")
    assert statuses(found) == ["skipped", "holds"]
