# Tries several ways, including odd ones, and is not put off by failure.
openness: 5
conscientiousness: 2
extraversion: 4
agreeableness: 3
neuroticism: 1
