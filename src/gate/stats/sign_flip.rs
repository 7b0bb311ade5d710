//! The one-sided paired sign-flip test. On pass/fail cases it is the exact McNemar test.

use super::saddlepoint;

/// Beyond this many distinct sizes, the exact distribution is not tried.
const MAX_SIZES: usize = 64;
/// The most sums that one step of the exact distribution may form.
const MAX_SUMS: usize = 1 << 14;
/// Sizes and sums this close, relatively, are equal: 1 - 2/3 must tie with 1/3.
const TIE: f64 = 1e-9;

/// The chance that `drops`, each given a sign by a fair coin, sum to as much as they do.
pub fn sign_flip(drops: &[f64]) -> f64 {
    let largest = drops
        .iter()
        .fold(0.0, |largest: f64, drop| largest.max(drop.abs()));
    if largest == 0.0 {
        return 1.0;
    }
    let observed = drops.iter().map(|drop| drop / largest).sum();
    let sizes = drops.iter().map(|drop| drop.abs() / largest);
    let mut sizes: Vec<f64> = sizes.filter(|size| *size > 0.0).collect();
    let p = exact(&sizes, observed).unwrap_or_else(|| saddlepoint::tail(&mut sizes, observed));
    p.clamp(0.0, 1.0)
}

/// Possible sums in rising order, each with its chance.
type Distribution = Vec<(f64, f64)>;

/// Builds the distribution in two halves and meets in the middle, if both stay small.
fn exact(sizes: &[f64], observed: f64) -> Option<f64> {
    let mut halves: [Distribution; 2] = [vec![(0.0, 1.0)], vec![(0.0, 1.0)]];
    let tie = TIE * (sizes.len() as f64).sqrt();
    for (size, count) in tally(sizes)? {
        let half = halves.iter_mut().min_by_key(|half| half.len())?;
        *half = convolve(half, signed_binomial(size, count), tie)?;
    }
    let [left, right] = halves;
    let mut right = right.iter().rev().peekable();
    let (mut reaching, mut p) = (0.0, 0.0);
    for (sum, chance) in left {
        while let Some((_, more)) = right.next_if(|(other, _)| sum + other >= observed - tie) {
            reaching += more;
        }
        p += chance * reaching;
    }
    Some(p)
}

/// Each distinct size with its count, the most frequent first.
fn tally(sizes: &[f64]) -> Option<Vec<(f64, usize)>> {
    let mut counts: Vec<(f64, usize)> = Vec::new();
    for &size in sizes {
        match (counts.iter()).position(|(known, _)| (known - size).abs() <= size * TIE * 1e-3) {
            Some(known) => counts[known].1 += 1,
            None if counts.len() == MAX_SIZES => return None,
            None => counts.push((size, 1)),
        }
    }
    counts.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.total_cmp(&b.0)));
    Some(counts)
}

/// The sum of `count` values of ±`size`, less the tails that underflow.
fn signed_binomial(size: f64, count: usize) -> Distribution {
    let mut upper = Vec::new();
    let mut weight = 1.0;
    for heads in count.div_ceil(2)..=count {
        upper.push(((2 * heads - count) as f64 * size, weight));
        weight *= (count - heads) as f64 / (heads + 1) as f64;
        if weight < 1e-305 {
            break;
        }
    }
    let lower = upper.iter().rev().filter(|(sum, _)| *sum > 0.0);
    let mut all: Distribution = lower.map(|&(sum, weight)| (-sum, weight)).collect();
    all.append(&mut upper);
    let total: f64 = all.iter().map(|(_, weight)| weight).sum();
    all.iter()
        .map(|&(sum, weight)| (sum, weight / total))
        .collect()
}

fn convolve(left: &Distribution, right: Distribution, tie: f64) -> Option<Distribution> {
    if left.len() == 1 {
        return Some(right);
    }
    if left.len() * right.len() > MAX_SUMS {
        return None;
    }
    let shifted = |&(a, p): &(f64, f64)| left.iter().map(move |&(b, q)| (a + b, p * q));
    let mut sums: Distribution = right.iter().flat_map(shifted).collect();
    sums.sort_by(|a, b| a.0.total_cmp(&b.0));
    sums.dedup_by(|next, kept| {
        let same = next.0 - kept.0 <= tie / MAX_SIZES as f64;
        if same {
            kept.1 += next.1;
        }
        same
    });
    Some(sums)
}
