import time


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    sum(range(300))
    return n != 0 and is_even(n - 1)


def stir(rounds):
    total = 0
    for number in range(rounds):
        total += number * number
    return total


class Kiln:
    def bake(self):
        for _ in range(6):
            stir(900_000)

    def glaze(self):
        stir(500_000)
        for _ in range(100):
            is_even(100)


def main():
    Kiln().bake()
    Kiln().glaze()
    time.sleep(0.05)


main()
