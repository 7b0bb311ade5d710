//! ROUGE-L's F-measure, as the `rouge-score` package computes it with no stemmer.

use foldhash::HashMap;

use super::limit::too_long;
use super::overlap::f_measure;

pub fn rouge_l(prediction: &str, reference: &str) -> f64 {
    let (prediction, reference) = (prediction.to_lowercase(), reference.to_lowercase());
    let (predicted, expected) = (tokens(&prediction), tokens(&reference));
    if too_long(predicted.len(), expected.len()) {
        return f64::NAN;
    }
    let shared = longest_common_subsequence(&predicted, &expected);
    f_measure(shared, predicted.len(), expected.len())
}

/// `rouge-score` keeps ASCII letters and digits, and nothing else.
fn tokens(text: &str) -> Vec<&str> {
    (text.split(|c: char| !c.is_ascii_alphanumeric()))
        .filter(|token| !token.is_empty())
        .collect()
}

/// By bit vectors, which take 64 rows of the table at a time, however often a token repeats.
fn longest_common_subsequence(rows: &[&str], columns: &[&str]) -> usize {
    let mut numbers: HashMap<&str, usize> = HashMap::default();
    let number = |token| {
        let next = numbers.len();
        *numbers.entry(token).or_insert(next)
    };
    let columns: Vec<usize> = columns.iter().copied().map(number).collect();
    let rows: Vec<usize> = rows
        .iter()
        .filter_map(|token| numbers.get(token).copied())
        .collect();

    let (mut places, mut carries) = (vec![0_u64; numbers.len()], vec![false; columns.len()]);
    let mut length = 0;
    for block in rows.chunks(64) {
        for (bit, &token) in block.iter().enumerate() {
            places[token] |= 1 << bit;
        }
        // A zero marks a row at which the subsequence grows by one.
        let mut flat = u64::MAX;
        for (&token, carry) in columns.iter().zip(&mut carries) {
            let sum = u128::from(flat) + u128::from(flat & places[token]) + u128::from(*carry);
            *carry = sum >> 64 != 0;
            flat = sum as u64 | flat & !places[token];
        }
        length += flat.count_zeros() as usize;
        block.iter().for_each(|&token| places[token] = 0);
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_length_is_that_of_the_plain_table() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut text = || {
                Vec::from_iter(
                    (0..random.usize(0..200)).map(|_| ["a", "b", "c"][random.usize(0..3)]),
                )
            };
            let (rows, columns) = (text(), text());
            let mut table = vec![vec![0; columns.len() + 1]; rows.len() + 1];
            for (i, row) in rows.iter().enumerate() {
                for (j, column) in columns.iter().enumerate() {
                    let diagonal = table[i][j] + usize::from(row == column);
                    table[i + 1][j + 1] = diagonal.max(table[i][j + 1]).max(table[i + 1][j]);
                }
            }
            assert_eq!(
                longest_common_subsequence(&rows, &columns),
                table[rows.len()][columns.len()]
            );
        }
    }
}
