// Columns of a row-major matrix are summed one by one. The fix goes by rows.
// cause: stride
// where: sum_columns
// build: rustc -g -O $INPUT -o prog
// fixed: rustc -g -O --cfg fixed $INPUT -o prog
// run: ./prog
const N: usize = 3000;

#[inline(never)]
fn sum_columns(matrix: &[f64], sums: &mut [f64]) {
    for outer in 0..N {
        for inner in 0..N {
            let (row, column) = if cfg!(fixed) { (outer, inner) } else { (inner, outer) };
            sums[column] += matrix[row * N + column]; /* here */
        }
    }
}

fn main() {
    let matrix: Vec<f64> = (0..N * N).map(|i| i as f64).collect();
    let mut sums = vec![0.0; N];
    for _ in 0..40 {
        sum_columns(&matrix, &mut sums);
    }
    println!("{}", sums[1]);
}
