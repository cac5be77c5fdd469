// Package connectomes is the main paper's experiment: it trains classifiers under several strategies, takes their
// functional connectomes, and asks whether these cluster by strategy (Study 1) and by the class shown (Study 2).
package connectomes
