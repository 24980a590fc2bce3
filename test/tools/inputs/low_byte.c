int main(int Count, char **Values) {
  char Low = 0;
#pragma omp target map(from : Low)
  Low = (char)(Count + 1);
  return Low != 2 || !Values;
}
