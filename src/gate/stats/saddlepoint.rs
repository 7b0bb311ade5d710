//! The Lugannani–Rice approximation to the tail of a sum of values with random signs.

use std::f64::consts::{LN_2, TAU};

use super::normal_tail;

/// How many outliers may be given both their signs exactly.
const MAX_OUTLIERS: u32 = 6;

/// The chance that the sum of ±`sizes` reaches `observed`. Reorders `sizes`.
pub fn tail(sizes: &mut [f64], observed: f64) -> f64 {
    without_outliers(sizes, observed, MAX_OUTLIERS)
}

/// A value that dwarfs the rest splits the distribution in two, which no smooth curve follows.
fn without_outliers(sizes: &mut [f64], observed: f64, allowed: u32) -> f64 {
    let variance: f64 = sizes.iter().map(|size| size * size).sum();
    let outlier = sizes.iter().position(|size| size * size > variance / 4.0);
    match outlier.filter(|_| allowed > 0 && sizes.len() > 1) {
        Some(outlier) => {
            sizes.swap(0, outlier);
            let size = sizes[0];
            let mut given =
                |sign: f64| without_outliers(&mut sizes[1..], observed - sign * size, allowed - 1);
            (given(1.0) + given(-1.0)) / 2.0
        }
        None if observed < 0.0 => 1.0 - upper_tail(sizes, -observed, variance),
        None => upper_tail(sizes, observed, variance),
    }
}

fn upper_tail(sizes: &[f64], observed: f64, variance: f64) -> f64 {
    let most: f64 = sizes.iter().sum();
    let all_one_way = 0.5_f64.powf(sizes.len() as f64);
    let z = observed / variance.sqrt();
    // By Hoeffding's bound, the chance beyond this z is below the smallest f64.
    if observed > most * (1.0 + 1e-9) || z > 39.0 {
        return 0.0;
    }
    if observed >= most * (1.0 - 1e-9) {
        return all_one_way;
    }
    if z < 1e-3 {
        return normal_tail(z);
    }
    // The slope of the cumulant function is concave, so Newton's steps rise to the root.
    let (mut tilt, mut curvature) = (observed / variance, variance);
    for _ in 0..100 {
        let mut slope = 0.0;
        curvature = 0.0;
        for size in sizes {
            let lean = tanh(tilt * size);
            slope += size * lean;
            curvature += size * size * (1.0 - lean * lean);
        }
        let step = (observed - slope) / curvature;
        if step.is_nan() || step <= tilt * 1e-9 {
            break;
        }
        tilt += step;
    }
    let cumulant: f64 = sizes.iter().map(|size| ln_cosh(tilt * size)).sum();
    let exponent = tilt * observed - cumulant;
    let (w, u) = ((2.0 * exponent).sqrt(), tilt * curvature.sqrt());
    let p = normal_tail(w) + (-exponent).exp() / TAU.sqrt() * (1.0 / u - 1.0 / w);
    // Near the end of the range the formula diverges, and Chernoff's bound still holds.
    p.min((-exponent).exp()).max(all_one_way)
}

/// With many cases every argument is small, and the series is several times as fast.
const SERIES_BELOW: f64 = 0.05;

fn tanh(x: f64) -> f64 {
    let y = x * x;
    if x < SERIES_BELOW {
        x * (1.0 - y * (1.0 / 3.0 - y * (2.0 / 15.0 - y * (17.0 / 315.0))))
    } else {
        x.tanh()
    }
}

fn ln_cosh(x: f64) -> f64 {
    let y = x * x;
    if x < SERIES_BELOW {
        y * (0.5 - y * (1.0 / 12.0 - y * (1.0 / 45.0 - y * (17.0 / 2520.0))))
    } else {
        x + (-2.0 * x).exp().ln_1p() - LN_2
    }
}
