# Trusts nothing that it has not checked, and says what is wrong.
openness: 2
conscientiousness: 5
extraversion: 2
agreeableness: 1
neuroticism: 4
