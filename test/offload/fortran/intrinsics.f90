! The device's results against those of the same procedure on the host, with flang's own runtime.
! REQUIRES: flang
! BUILD: %fc %S/Inputs/checks.f90 %s -o %t
! RUN: %t
module work
  implicit none
contains
  subroutine compute(x, k, out)
    real(8) :: x, out(:)
    integer :: k
    real :: s, v(3), m(3, 3), w(3, 3)
    complex(8) :: z
    complex :: c
    character(6) :: text
    !$omp declare target
    s = real(x); z = cmplx(x, 0.5d0, 8); c = cmplx(z)
    out = 0
    out(1:12) = [exp(x), log(x), sin(x), cos(x), tan(x), sqrt(x), atan2(x, 2d0), tanh(x), &
                 erf(x), gamma(x), log10(x), asinh(x)]
    out(13:24) = [exp(s), log(s), sin(s), hypot(s, 2.), bessel_j0(s), s**k, s**s, s**2, &
                  mod(-7 * s, s + 1), modulo(-7 * s, s + 1), sign(s, -1.), dim(s, 1.)]
    out(25:33) = [nint(x * 3), floor(-x), ceiling(x), k**k, exponent(x * 100), popcnt(k), &
                  modulo(-k, 2), ishft(k, 3), int(anint(x))]
    out(34:39) = [fraction(x * 9), scale(x, k), spacing(x) * 1d16, set_exponent(x, k), &
                  modulo(1d15 * x, 0.7d0), x**(-k)]
    out(40:46) = [abs(z), aimag(exp(z)), real(sqrt(z)), aimag(log(z)), real(z**k), &
                  aimag(z / conjg(z)), real(z**z)]
    out(47:50) = [abs(c), real(sin(c)), aimag(c**(-k)), real(1 / c)]
    v = [s, -2 * s, 3.]
    m = spread(v, 2, 3) + spread(v, 1, 3)**2
    w = matmul(m, transpose(m))
    out(51:58) = [sum(w), product(v), maxval(w), minval(v), dot_product(v, v), norm2(v), &
                  sum(matmul(m, v)), sum(w, mask=w > 100)]
    out(59:62) = [maxloc(v, 1), minloc(v, 1), count(m > 5), merge(1, 0, any(v < 0) .and. all(w > 0))]
    out(63:65) = sum(m, dim=1) + cshift(v, 1)
    where (v < 0) v = 0
    call halve(m(2, :))
    out(66:71) = [v, m(2, :)]
    text = 'ab'
    text = trim(text) // 'cd'
    out(72:74) = [len_trim(text), ichar(text(3:3)), merge(1, 0, text == 'abcd')]
  end subroutine

  subroutine halve(three)
    real :: three(3)
    three = three / 2
  end subroutine
end module

program intrinsics
  use checks
  use work
  implicit none
  real(8) :: expected(74), got(74), x
  integer :: i, k
  x = 1.7d0; k = 3
  call compute(x, k, expected)
  !$omp target map(from: got)
  call compute(x, k, got)
  !$omp end target
  do i = 1, size(got)
    if (abs(got(i) - expected(i)) <= 1d-5 * abs(expected(i))) cycle
    print *, i, got(i), expected(i)
    call check(.false., 'an intrinsic')
  end do
  call finish()
end program
